"""The sections about memories."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import attrgetter
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.models import Agent
from governance.people.choices import choices_of
from governance.tenancy import INSTALLATION_ID, current_tenant_id, in_tenant
from governance.vocabulary import Category, Scope, Source
from memories.access.loaders import live
from memories.models import Memory, Version
from memories.versions import held
from memories.vocabulary import Restriction, State, Status
from workflows.compliance.privacy import mentions
from workflows.compliance.privacy.packages.sections import BATCH, Entry, Section

_WAITING = Q(status__in=[Status.PENDING_CONSENT, Status.PENDING_REVIEW])
_GUESSED = Q(head__source=Source.MODEL_INFERENCE)


def sections(subject_id: UUID) -> list[Section]:
    theirs = live().filter(owner_id=subject_id)
    if not choices_of(subject_id).restricted:
        theirs = theirs.filter(Q(expires_at__gt=timezone.now()) | held.covered())
    return [
        Section(
            "memories",
            _("Memories"),
            _("What we remember about you, with every earlier wording that we still keep."),
            partial(_memories, theirs.exclude(_WAITING).exclude(_GUESSED)),
            "memories",
        ),
        Section(
            "inferences",
            _("Our guesses"),
            _("What a model concluded about you, without being told."),
            partial(_memories, theirs.exclude(_WAITING).filter(_GUESSED)),
            "memories",
        ),
        Section(
            "pending",
            _("Waiting for you"),
            _("No assistant uses these until you agree."),
            partial(_memories, theirs.filter(_WAITING)),
            "memories",
        ),
        Section(
            "held",
            _("Kept because the law requires it"),
            _("These were deleted or have expired. No assistant uses them, and they go when that duty ends."),
            partial(_memories, held.hidden_for(subject_id)),
            "memories",
            only_if_any=True,
        ),
        Section(
            "shared",
            _("Shared memories that came from you"),
            _("An assistant proposed these for others to use while it worked for you."),
            partial(_shared, subject_id),
            "memories",
        ),
    ]


def mentions_section(request_id: UUID) -> Section:
    def entries() -> Iterator[Entry]:
        for reading in mentions.given(request_id):
            if source := reading.source:
                yield {
                    "text": reading.as_given,
                    "scope": Scope(source.memory.scope),
                    "recorded_at": source.created_at,
                    "redacted": bool(reading.mention.hidden),
                }

    about = _("Other memories that name you. To protect other people, some may be blacked out or left out.")
    return Section("mentions", _("Mentions of you"), about, entries, "mentions", free_text=["text"])


def _memories(memories: QuerySet[Memory], versions: QuerySet[Version] | None = None) -> Iterator[Entry]:
    agents = dict(Agent.objects.values_list("id", "name"))
    kept = (Version.objects.all() if versions is None else versions).filter(memory__in=memories.values("id"))
    rows = (
        kept.select_related("memory")
        .defer("embedding")
        .order_by("memory__created_at", "memory_id", "-number")
    )
    for memory, group in groupby(rows.iterator(BATCH), attrgetter("memory")):
        wordings = list(group)
        shown = next((each for each in wordings if each.id == memory.head_id), wordings[0])
        yield _entry(memory, shown, wordings, agents)


def _shared(subject_id: UUID) -> Iterator[Entry]:
    """Give the shared wordings that came from the person, without what others made of them later."""
    for tenant_id in (current_tenant_id(), INSTALLATION_ID):
        with in_tenant(tenant_id):
            theirs = Version.objects.filter(worked_for_id=subject_id).exclude(owner_id=subject_id)
            entries = list(_memories(live().exclude(scope=Scope.USER), theirs))
        yield from entries


def _entry(memory: Memory, shown: Version, wordings: list[Version], agents: dict[UUID, str]) -> Entry:
    return {
        "id": memory.id,
        "text": shown.content.text,
        "status": "deleted"
        if memory.deleted_at
        else Status.EXPIRED
        if memory.has_expired
        else Status(memory.status),
        "restrictions": [Restriction(name) for name in memory.restrictions],
        "scope": Scope(memory.scope),
        "purpose": memory.purpose,
        "source": Source(shown.source),
        "special_categories": sorted({Category(name) for each in wordings for name in each.categories or ()}),
        "created_at": memory.created_at,
        "expires_at": memory.expires_at,
        "deleted_at": memory.deleted_at,
        "versions": [_wording(each, agents) for each in wordings],
    }


def _wording(version: Version, agents: dict[UUID, str]) -> Entry:
    content = version.content
    return {
        "number": version.number,
        "state": State(version.state),
        "text": content.text,
        "kind": version.kind,
        "key": content.key,
        "value": content.value,
        "tags": content.tags,
        "metadata": content.metadata,
        "source": {"type": Source(version.source), "ref": content.source_ref},
        "written_by": agents.get(version.author_id) if version.author_id else None,
        "confidence": version.confidence,
        "derived_from": version.derived_from,
        "observed_at": version.observed_at,
        "recorded_at": version.created_at,
        "confirmed_at": version.confirmed_at,
    }
