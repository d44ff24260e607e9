"""Finds who may be meant by an id that no one has, through an index of keyed digests.

A job fills the index, so that a write does not pay for it. A search reads the few rows that the job has not
reached yet, so its answer is never out of date.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance import jobs
from governance.actors import Actor, SystemActor
from governance.models import Job, Subject
from governance.people import match_keys, subjects
from governance.tenancy import current_tenant_id
from governance.vault import keys
from memories.models import Version
from workflows.models.people import MatchKey
from workflows.models.privacy import Candidate

Reason = Candidate.Reason

BATCH = 1000
MAX_OFFERED = 20
MAX_UNINDEXED = 2000  # with more, as after an upgrade or a large import, a search waits for the job


def is_due() -> bool:
    return _unindexed_people().exists() or _unindexed_versions().exists()


def is_far_behind() -> bool:
    return any(each[MAX_UNINDEXED:].exists() for each in (_unindexed_people(), _unindexed_versions()))


@jobs.job_kind("people.index", _("Index people’s ids"))
def fill(actor: SystemActor, job: Job) -> jobs.Progress:
    """A row that is locked is being changed, and is left for the next sweep."""
    people = list(_unindexed_people().select_for_update(no_key=True, skip_locked=True)[:BATCH])
    versions = list(_unindexed_versions().select_for_update(no_key=True, skip_locked=True)[:BATCH])
    MatchKey.objects.filter(subject__in=people).delete()
    MatchKey.objects.filter(version__in=versions).delete()
    rows = [MatchKey(subject=each, digest=digest) for each in people for digest in _of_person(each)]
    rows += [MatchKey(version=each, digest=digest) for each in versions for digest in _of_version(each)]
    MatchKey.objects.bulk_create(rows, batch_size=BATCH)
    for person in people:
        _note_normal_form(actor, person)
    Subject.objects.filter(id__in=[each.id for each in people]).update(indexed=True)
    Version.objects.filter(id__in=[each.id for each in versions]).update(indexed=True)
    more = BATCH in {len(people), len(versions)}
    remaining = _unindexed_people().count() + _unindexed_versions().count() if more else 0
    return jobs.Progress("indexing", len(people) + len(versions), remaining)


def similar(external_id: str) -> set[UUID]:
    """Return the people with an id or alias like this one."""
    digests = _digests(match_keys.near(external_id))
    # The index is read second, so a row that the job takes meanwhile is seen by one of the two.
    unindexed = {each.id for each in _unindexed_people()[:MAX_UNINDEXED] if digests & _of_person(each)}
    indexed = MatchKey.objects.filter(digest__in=digests, subject__isnull=False)
    return unindexed | set(indexed.values_list("subject_id", flat=True))


def people_like(external_id: str) -> QuerySet[Subject]:
    """Return a few, to offer in place of an id that found no one."""
    some = sorted(similar(external_id))[:MAX_OFFERED]
    return Subject.objects.filter(id__in=some, erased_at=None).order_by("created_at")


def search(external_id: str) -> dict[UUID, set[Reason]]:
    found: dict[UUID, set[Reason]] = defaultdict(set)
    for subject_id in similar(external_id):
        found[subject_id].add(Reason.SIMILAR_ID)
    holding = versions_with(match_keys.in_memories(external_id))
    for version in holding.only("owner_id", "worked_for_id"):
        if version.worked_for_id:
            own = version.worked_for_id == version.owner_id
            found[version.worked_for_id].add(Reason.OWN_MEMORY if own else Reason.SHARED_MEMORY)
    return found


def versions_with(wanted: set[str]) -> QuerySet[Version]:
    """Return the versions of live memories that have one of these match keys."""
    if not (digests := _digests(wanted)):
        return Version.objects.none()
    unindexed = [each.id for each in _unindexed_versions()[:MAX_UNINDEXED] if digests & _of_version(each)]
    indexed = MatchKey.objects.filter(digest__in=digests, version__isnull=False).values("version_id")
    either = indexed.union(Version.objects.filter(id__in=unindexed).values("id"), all=True)
    return Version.objects.filter(id__in=either, memory__head__isnull=False)


def _unindexed_people() -> QuerySet[Subject]:
    return Subject.objects.filter(indexed=False, erased_at=None).prefetch_related("aliases")


def _unindexed_versions() -> QuerySet[Version]:
    return Version.objects.filter(indexed=False).only("content")


def _of_person(person: Subject) -> set[bytes]:
    # After a restore, someone's rows can be back for a moment without their key.
    with suppress(keys.KeyDestroyed):
        return _digests(key for each in subjects.spellings(person) for key in match_keys.of_id(each))
    return set()


def _of_version(version: Version) -> set[bytes]:
    with suppress(keys.KeyDestroyed):
        return _digests(version.content.match_keys())
    return set()


def _note_normal_form(actor: Actor, person: Subject) -> None:
    """People who were stored before there were aliases lack it."""
    if person.normal_lookup is None:
        with suppress(keys.KeyDestroyed):
            for lookup in subjects.lookups_of(actor, person.external_id)[1:]:
                Subject.objects.filter(id=person.id).update(normal_lookup=lookup)


def _digests(found: Iterable[str]) -> set[bytes]:
    cipher = keys.cipher(keys.TenantKey.LOOKUP.id(current_tenant_id()))
    return {cipher.digest("match", each) for each in found}
