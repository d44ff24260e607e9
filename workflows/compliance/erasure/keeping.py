"""Which holds stand in the way of an erasure."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet

from governance.models import Hold
from governance.people import holds
from governance.people.subjects import selves
from governance.tenancy import INSTALLATION_ID, current_tenant_id, within
from memories.models import Memory, Version
from memories.versions import held
from workflows.compliance.erasure import shared
from workflows.models.erasure import Erasure


@dataclass(frozen=True)
class Keeping:
    hold: Hold
    memories: int
    everything: bool  # it is on this person, and not on memories or on someone who had a hand in them
    is_ours: bool  # another tenant can hold a global memory


def holds_on(subject_id: UUID | None, shared_ids: Collection[UUID] = ()) -> list[Keeping]:
    """`shared_ids` are memories that came from the person, whether or not a wording of theirs is left.

    A hold on someone else counts too, if they had a hand in one of the same shared memories.
    """
    if subject_id is None:
        return []
    ours = holds.in_force()
    concerned = {hold.id: hold for hold in holds.on_person(subject_id)}
    kept: dict[UUID, set[UUID]] = defaultdict(set)
    for home in held.homes():
        with within(home):
            common = {*shared_ids, *shared.memory_ids(shared.wordings_of(subject_id))}
            theirs = Memory.objects.filter(Q(owner_id=subject_id) | Q(id__in=common), purged_at=None)
            if not theirs.exists() or not (covered := _ids(theirs.filter(held.covered()))):
                continue
            hands = set(
                Version.objects.filter(memory_id__in=common).values_list("worked_for_id", "memory_id")
            )
            for hold in holds.of_every_tenant() if home == INSTALLATION_ID else ours:
                together = {memory_id for person, memory_id in hands if person in hold.subject_ids}
                its_own = covered if subject_id in hold.subject_ids else together.union(hold.memory_ids)
                if found := covered & its_own:
                    kept[hold.id] |= found
                    concerned.setdefault(hold.id, hold)
    return [
        Keeping(
            hold, len(kept[hold.id]), subject_id in hold.subject_ids, hold.tenant_id == current_tenant_id()
        )
        for hold in sorted(concerned.values(), key=lambda hold: hold.created_at)
    ]


def holds_against(erasure: Erasure) -> list[Keeping]:
    return holds_on(erasure.subject_id, [*erasure.erased_ids, *erasure.undecided_ids])


def holds_on_any_self(subject_id: UUID) -> list[Keeping]:
    found = (each for one in selves(subject_id) for each in holds_on(one))
    return list({each.hold.id: each for each in found}.values())


def purge_times(shared_ids: Collection[UUID]) -> list[datetime | None]:
    """Return when the text of each went, or None while a hold keeps it."""
    times: list[datetime | None] = []
    for home in held.homes():
        with within(home):
            times += Memory.objects.filter(id__in=shared_ids).values_list("purged_at", flat=True)
    return times


def _ids(memories: QuerySet[Memory]) -> set[UUID]:
    return set(memories.values_list("id", flat=True))
