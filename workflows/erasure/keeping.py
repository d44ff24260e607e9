"""Which holds stand in the way of an erasure."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from governance import holds
from governance.models import Hold
from governance.subjects import selves
from memories.models import Memory, Version
from workflows.erasure import shared


@dataclass(frozen=True)
class Keeping:
    hold: Hold
    memories: int


def holds_on(subject_id: UUID | None, shared_ids: Collection[UUID] = ()) -> list[Keeping]:
    """`shared_ids` are memories that came from the person, whether or not a wording of theirs is left.

    A hold on someone else counts too, if they had a hand in one of the same shared memories.
    """
    if subject_id is None or not holds.in_force().exists():
        return []
    common = {*shared_ids, *shared.memory_ids(shared.wordings_of(subject_id))}
    theirs = Memory.objects.filter(Q(owner_id=subject_id) | Q(id__in=common), purged_at=None)
    chosen = set(theirs.filter(id__in=holds.held_memory_ids()).values_list("id", flat=True))
    hands = set(Version.objects.filter(memory_id__in=common).values_list("worked_for_id", "memory_id"))
    people = [subject_id, *(person for person, _memory_id in hands if person)]

    def count(hold: Hold) -> int:
        if subject_id in hold.subject_ids:
            return theirs.count()
        together = {memory_id for person, memory_id in hands if person in hold.subject_ids}
        return len(together | chosen.intersection(hold.memory_ids))

    concerned = Q(subject_ids__overlap=people) | Q(memory_ids__overlap=list(chosen))
    return [Keeping(hold, count(hold)) for hold in holds.in_force().filter(concerned).order_by("created_at")]


def holds_on_any_self(subject_id: UUID) -> list[Keeping]:
    found = (each for one in selves(subject_id) for each in holds_on(one))
    return list({each.hold.id: each for each in found}.values())


def purged_among(shared_ids: Collection[UUID]) -> int:
    """Count those that no hold keeps. The erasure has confirmed that their text is gone."""
    return len(shared_ids) - Memory.objects.filter(id__in=shared_ids, purged_at=None).count()
