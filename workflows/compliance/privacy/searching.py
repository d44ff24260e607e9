"""Looks for a person in shared memories and in other people's. Content is encrypted, so it reads them all."""

import json
from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.db import streaming
from governance.errors import Invalid
from governance.models import Subject
from governance.people.folding import fold
from governance.people.subjects import leaving_ids
from governance.tenancy import INSTALLATION_ID, in_tenant
from memories.access.loaders import live
from memories.content import Content
from memories.models import Version
from workflows.compliance.privacy import naming
from workflows.compliance.requests.access import ids_of
from workflows.models.packages import Mention, MentionSearch
from workflows.models.privacy import PrivacyRequest

BATCH = 2000
MAX_NAMES = 20
MAX_NAME = 256


def start(request: PrivacyRequest, subject: Subject | None, other_names: Sequence[str]) -> None:
    given = [name.strip() for name in other_names if name.strip()]
    if len(given) > MAX_NAMES or any(len(name) > MAX_NAME for name in given):
        raise Invalid("names", _("Give up to %d names, of up to %d characters.") % (MAX_NAMES, MAX_NAME))
    if any(naming.matcher([name]) is None for name in given):
        raise Invalid("names", _("A name needs at least %d letters.") % naming.MIN_LETTERS)
    own = live().filter(owner_id__in=[subject.id] if subject else []).defer("head__embedding").iterator(BATCH)
    learned = dict.fromkeys(naming.names_in_memories(memory.shown.content for memory in own))
    in_ids = (name for each in ids_of(request) for name in naming.names_in_id(each))
    names = [name for name in (*in_ids, *given, *list(learned)[:MAX_NAMES]) if naming.matcher([name])]
    if names:
        search = MentionSearch(request=request, subject=subject, names=list(dict.fromkeys(names)))
        search.total = _others(search).count()
        search.save()
        request.searched = [*request.searched, PrivacyRequest.Searched.MENTIONS]


def advance(search: MentionSearch) -> int:
    """Search one batch, and return its size."""
    with in_tenant(INSTALLATION_ID if search.in_global else search.tenant_id):
        batch = list(_after(search).defer("embedding").order_by("created_at", "id")[:BATCH])
    pattern = naming.matcher(search.names)
    Mention.objects.bulk_create(
        Mention(
            request_id=search.request_id,
            subject_id=search.subject_id,
            owner_id=each.owner_id,
            version_id=each.id,
        )
        for each in batch
        if pattern and pattern.search(fold(wording(each.content)))
    )
    search.searched += len(batch)
    if len(batch) == BATCH:
        search.last_time, search.last_id = batch[-1].created_at, batch[-1].id
    elif search.in_global:
        search.finished_at = timezone.now()
    else:
        search.in_global, search.last_time, search.last_id = True, None, None
    search.save()
    return len(batch)


def wording(content: Content) -> str:
    """All that a memory says, as one text: a name can sit in its metadata as well as in its words."""
    extras = {
        "key": content.key,
        "value": content.value,
        "tags": content.tags,
        "metadata": content.metadata,
        "source": content.source_ref,
    }
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in extras.items() if value]
    return "\n".join([content.text, *lines])


def _others(search: MentionSearch) -> QuerySet[Version]:
    """What was shared on the person's own behalf is in their package anyway."""
    versions = Version.objects.filter(memory__head__isnull=False, memory__origin_tenant_id=search.tenant_id)
    versions = versions.exclude(owner_id__in=leaving_ids())
    if search.subject_id is None:
        return versions
    return versions.exclude(owner_id=search.subject_id).exclude(worked_for_id=search.subject_id)


def _after(search: MentionSearch) -> QuerySet[Version]:
    if search.last_time is None:
        return _others(search)
    return streaming.after(_others(search), "created_at", search.last_time, search.last_id)
