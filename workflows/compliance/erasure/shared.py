"""The shared memories that a person had a hand in, which live under other owners' keys.

One came from them if its first or its present wording did. It is erased whole, unless an officer has ruled
that it be kept, or has yet to rule. Of any other, only their own wordings go.
"""

from collections.abc import Collection
from uuid import UUID

from django.db.models import F, Func, Q, QuerySet, Value

from audit.vocabulary import Action
from governance.actors import SystemActor
from governance.db.locks import wait_for_global_writes
from governance.events import record
from governance.models import Application, Comment, Review, Team
from governance.people import owners
from governance.tenancy import INSTALLATION_ID, current_tenant_id, in_tenant
from memories.access.loaders import live
from memories.lifecycle import deletion, purging
from memories.models import Conflict, Memory, Version
from memories.models.memories import SHARED_WORDING
from memories.review import rejections
from memories.versions import held, transitions
from workflows.models.erasure import Erasure, Ruling

_BATCH = 50


def wordings_of(subject_id: UUID) -> QuerySet[Version]:
    return Version.objects.filter(SHARED_WORDING, worked_for_id=subject_id)


def memory_ids(wordings: QuerySet[Version]) -> set[UUID]:
    """Read ahead. In a join, the planner would expect as many of these as the person has private memories."""
    return set(wordings.values_list("memory_id", flat=True))


def touched_by(subject_id: UUID) -> QuerySet[Memory]:
    return live().filter(id__in=memory_ids(wordings_of(subject_id)))


def came_from(subject_id: UUID) -> QuerySet[Memory]:
    theirs = wordings_of(subject_id)
    begun_by_them = Q(id__in=memory_ids(theirs.filter(number=1)))
    return touched_by(subject_id).filter(begun_by_them | Q(head__worked_for_id=subject_id))


def among(memory_ids: Collection[UUID]) -> list[Memory]:
    """Return those that have not ended, global ones too."""
    memories: list[Memory] = []
    for home in held.homes():
        with in_tenant(home):
            memories += live().filter(id__in=memory_ids).order_by("created_at")
    return memories


def has_untouched_global(erasure: Erasure, subject_id: UUID) -> bool:
    with in_tenant(INSTALLATION_ID):
        return touched_by(subject_id).exclude(id__in=erasure.trimmed_ids).exists()


def wait_for_writers() -> None:
    """A proposal locks only its shared owner. One that saw the person before their erasure ends first."""
    named = (model.objects.values_list("id", flat=True) for model in (Team, Application))
    owners.lock_all([current_tenant_id(), *(owner_id for each in named for owner_id in each)])
    wait_for_global_writes(current_tenant_id())


def doomed_ids(erasure: Erasure, subject_id: UUID) -> list[UUID]:
    """Noted ahead, because after a crash the journal's replay may be what deletes them."""
    doomed: list[UUID] = []
    kept = _kept(erasure)
    for tenant_id in held.homes():
        with in_tenant(tenant_id):
            doomed += came_from(subject_id).exclude(id__in=kept).values_list("id", flat=True)
    return doomed


def erase_batch(actor: SystemActor, erasure: Erasure, subject_id: UUID) -> bool:
    """Do a bounded amount of work, and return whether there was any."""
    kept = _kept(erasure)
    for tenant_id in held.homes():
        with in_tenant(tenant_id):
            if _end(actor, erasure, subject_id, kept) or _remove(actor, erasure, subject_id):
                return True
            _forget_their_part(subject_id, [*erasure.erased_ids, *erasure.trimmed_ids])
    return False


def anything_left(erasure: Erasure, subject_id: UUID) -> bool:
    for tenant_id in held.homes():
        with in_tenant(tenant_id):
            if _unheld(erasure, subject_id).exists() or _unpurged(erasure, subject_id).exists():
                return True
    return False


def _kept(erasure: Erasure) -> set[UUID]:
    rulings = Ruling.objects.filter(request_id=erasure.id, choice=Ruling.Choice.KEEP)
    return {*rulings.values_list("memory_id", flat=True), *erasure.undecided_ids}


def _end(actor: SystemActor, erasure: Erasure, subject_id: UUID, kept: Collection[UUID]) -> bool:
    """Put one owner's share beyond every reader, whatever is held."""
    open_ones = touched_by(subject_id).exclude(id__in=erasure.trimmed_ids)
    owner_id = open_ones.order_by("owner_id").values_list("owner_id", flat=True).first()
    if owner_id is None:
        return False
    owner = owners.lock(owner_id)
    memories = list(open_ones.filter(owner=owner)[:_BATCH])
    whole = list(came_from(subject_id).filter(id__in=[each.id for each in memories]).exclude(id__in=kept))
    trimmed = [each.id for each in memories if each not in whole]
    others = wordings_of(subject_id).filter(memory_id__in=trimmed).exclude(memory__head=F("id"))
    for version in others.select_related("memory"):
        transitions.discard(owner, version)
    if whole:
        deletion.delete_locked(actor, owner, whole)
    erasure.erased_ids = sorted({*erasure.erased_ids, *(each.id for each in whole)} - set(trimmed))
    erasure.trimmed_ids += trimmed
    return True


def _remove(actor: SystemActor, erasure: Erasure, subject_id: UUID) -> bool:
    """Remove the text of what has ended, and cut the tie between the person and what is kept."""
    if (ended := _unpurged(erasure, subject_id)).exists():
        purging.purge_batch(actor, ended)
        return True
    owner_id = _unheld(erasure, subject_id).order_by("owner_id").values_list("owner_id", flat=True).first()
    if owner_id is None:
        return False
    owner = owners.lock(owner_id)
    for version in _unheld(erasure, subject_id).filter(owner=owner).select_related("memory")[:_BATCH]:
        memory = version.memory
        if memory.head_id == version.id:
            _disown(version, subject_id)
            continue
        record(actor, Action.MEMORY_PURGED, memory, version=version.number, **memory.event_details)
        Review.objects.filter(target_id=memory.id, item_id=version.id).update(digest="")
        Version.objects.filter(id=version.id).delete()
    return True


def _disown(version: Version, subject_id: UUID) -> None:
    author_id = None if version.author_id == subject_id else version.author_id
    Version.objects.filter(id=version.id).update(
        worked_for_id=None, author_id=author_id, needed_agreement=False
    )


def _forget_their_part(subject_id: UUID, handled: list[UUID]) -> None:
    proposed = Review.objects.filter(proposer_ids__contains=[subject_id])
    rejections.forget_those_of(proposed)
    Comment.objects.filter(review__in=proposed).delete()
    without_them = Func(F("proposer_ids"), Value(subject_id), function="array_remove")
    Review.objects.filter(target_id__in=handled).update(proposer_ids=without_them)
    Conflict.objects.filter(asked_id=subject_id).update(asked_id=None, advice="")


def _unheld(erasure: Erasure, subject_id: UUID) -> QuerySet[Version]:
    """The present wording of an undecided memory stays tied to the person until the decision."""
    free = Memory.objects.filter(~held.covered(), id__in=memory_ids(wordings_of(subject_id)))
    theirs = wordings_of(subject_id).filter(memory_id__in=set(free.values_list("id", flat=True)))
    waiting = live().filter(id__in=erasure.undecided_ids)
    return theirs.exclude(id__in=list(waiting.values_list("head_id", flat=True)))


def _unpurged(erasure: Erasure, subject_id: UUID) -> QuerySet[Memory]:
    return purging.unpurged().filter(id__in={*erasure.erased_ids, *memory_ids(wordings_of(subject_id))})
