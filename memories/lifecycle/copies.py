"""Where else a private memory's words are: in the person's other memories, and in what they have shared."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q, QuerySet

from memories.access.loaders import live
from memories.lifecycle import likeness
from memories.lifecycle.likeness import Wording
from memories.models import Derivation, Memory, Version


def repeats_of(memory: Memory) -> list[Memory]:
    """Return the person's other memories that say what this one says."""
    wording, sensitive = Wording.of_version(memory.shown), bool(memory.shown.categories)
    others = live().filter(owner_id=memory.owner_id).exclude(id=memory.id).order_by("created_at")
    return [
        each
        for each in others.iterator(500)
        if Wording.of_version(each.shown).repeats(wording, loosely=sensitive and bool(each.shown.categories))
    ]


def shared_by(subject_id: UUID) -> QuerySet[Memory]:
    """Return the shared memories that rest on the person's agreement, or wait for it."""
    return live().filter(id__in=_agreed(subject_id).values("memory_id"))


def shared_copies(memories: Sequence[Memory]) -> list[Memory]:
    """Return the shared memories that say what one of these has said. They are all of one owner."""
    if not memories or memories[0].is_shared:
        return []
    shared = list(_agreed(memories[0].owner_id).select_related("memory__head"))
    wordings = list(Version.objects.filter(memory__in=memories)) if shared else []
    same = {each.memory for each in shared if any(likeness.says_again(each, own) for own in wordings)}
    return sorted(same, key=lambda each: each.created_at)


def based_on(memory: Memory) -> QuerySet[Memory]:
    """Return the shared memories that name this one as a source, whatever they say."""
    children = Derivation.objects.filter(parent=memory).values("child_id")
    return shared_by(memory.owner_id).filter(id__in=children)


def resting_on(shared: Memory, subject_id: UUID) -> list[UUID]:
    """Return the versions that go if the person takes their agreement back."""
    return list(_agreed(subject_id).filter(memory=shared).values_list("id", flat=True))


def _agreed(subject_id: UUID) -> QuerySet[Version]:
    theirs = Version.objects.filter(
        worked_for_id=subject_id, needed_agreement=True, memory__head__isnull=False
    )
    return theirs.filter(~Q(owner_id=subject_id))
