"""The portability export (GDPR Article 20): what the person gave us, as `memsteward import` reads it."""

from collections.abc import Iterator
from functools import partial
from typing import IO

from django.utils import timezone

from governance.models import Subject
from memories.access.loaders import live, with_status
from memories.versions import authority
from memories.vocabulary import Status
from workflows.compliance.privacy.packages import dealings
from workflows.compliance.privacy.packages.sections import BATCH, Entry, Section, write_json
from workflows.models.packages import Package


def write(file: IO[bytes], package: Package) -> bool:
    """Return whether it holds special categories."""
    subject = package.subject
    heading = {
        "format": "memsteward.portability",
        "version": 1,
        "exported_at": timezone.now(),
        "controller": subject.tenant.name,
        "subject": subject.external_id,
    }
    memories = Section("memories", "", "", partial(_provided, subject))
    return write_json(
        file, heading, [memories, dealings.consents_section(subject.id), dealings.aliases_section(subject.id)]
    )


def _provided(subject: Subject) -> Iterator[Entry]:
    """Guesses are ours, even once confirmed, and so is what came from tools, documents and other systems."""
    theirs = with_status(live(), Status.ACTIVE).filter(owner_id=subject.id, head__source__in=authority.PERSON)
    for memory in theirs.defer("head__embedding").order_by("created_at", "id").iterator(BATCH):
        version = memory.shown
        content = version.content
        yield {
            "id": memory.id,
            "subject": subject.external_id,
            "text": content.text,
            "kind": version.kind,
            "key": content.key,
            "value": content.value,
            "purpose": memory.purpose,
            "standing": version.standing,
            "tags": content.tags,
            "metadata": content.metadata,
            "source": {"type": version.source, "ref": content.source_ref},
            "special_categories": version.categories or [],
            "observed_at": version.observed_at,
            "created_at": memory.created_at,
            "paused": bool(memory.restrictions),
        }
