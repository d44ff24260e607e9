"""Open conflicts between shared memories, grouped where they have a memory in common."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from governance.actions import action
from governance.actors import StaffActor
from governance.errors import Invalid
from governance.models.base import found
from governance.people import owners
from governance.permissions import Permission
from memories.access.conflicts import access_conflict, to_decide
from memories.access.loaders import live
from memories.conflicts.groups import members, settling
from memories.conflicts.groups.members import Group, Member
from memories.models import Conflict


class Groups:
    """All that the actor can decide. A group has the id of its oldest conflict."""

    def __init__(self, actor: StaffActor) -> None:
        pairs = list(to_decide(actor).order_by("created_at", "id").values_list("id", "older_id", "newer_id"))
        rivals = defaultdict(set)
        for _conflict_id, older, newer in pairs:
            rivals[older].add(newer)
            rivals[newer].add(older)
        self._memory_ids: dict[UUID, set[UUID]] = {}
        group_of: dict[UUID, UUID] = {}
        for conflict_id, older, _newer in pairs:
            if older not in group_of:
                self._memory_ids[conflict_id] = _connected(older, rivals)
                group_of |= dict.fromkeys(self._memory_ids[conflict_id], conflict_id)
        self.of_conflict = {conflict_id: group_of[older] for conflict_id, older, _newer in pairs}

    @property
    def ids(self) -> list[UUID]:
        return list(self._memory_ids)

    def one_of_each(self, conflicts: QuerySet[Conflict]) -> QuerySet[Conflict]:
        """Let the oldest of these conflicts in each group stand for it."""
        grouped = (
            conflicts.filter(id__in=self.of_conflict).order_by("-created_at").values_list("id", flat=True)
        )
        oldest = {self.of_conflict[each]: each for each in grouped}
        return conflicts.exclude(id__in=self.of_conflict.keys() - oldest.values())

    def load(self, conflict_ids: Collection[UUID]) -> dict[UUID, Group]:
        """Return the group of each of these conflicts that is open."""
        wanted = {each: self.of_conflict[each] for each in conflict_ids if each in self.of_conflict}
        memory_ids = {each for group_id in wanted.values() for each in self._memory_ids[group_id]}
        memories = list(live().filter(id__in=memory_ids).order_by("-head__observed_at", "id"))
        for memory in memories:
            memory.shown.memory = memory
        return {
            conflict_id: Group(
                group_id, [Member(each.shown) for each in memories if each.id in self._memory_ids[group_id]]
            )
            for conflict_id, group_id in wanted.items()
        }


def _connected(start: UUID, rivals: Mapping[UUID, set[UUID]]) -> set[UUID]:
    reached, newest = {start}, {start}
    while newest := {rival for each in newest for rival in rivals[each]} - reached:
        reached |= newest
    return reached


def find_group(actor: StaffActor, conflict_id: UUID) -> Group | None:
    return Groups(actor).load([access_conflict(actor, conflict_id).id]).get(conflict_id)


def access_group(actor: StaffActor, conflict_id: UUID) -> Group:
    return found(find_group(actor, conflict_id))


@action(Permission.REVIEWS_DECIDE)
def decide(
    actor: StaffActor, conflict_id: UUID, digests: Mapping[UUID, str], keep: Collection[UUID]
) -> list[Conflict]:
    """Keep these of the conflict's group, and set the others aside. Return the conflicts that those lost."""
    seen = find_group(actor, conflict_id)
    locked = owners.lock_all(each.memory.owner_id for each in (seen.members if seen else ()))
    group = find_group(actor, conflict_id)
    if group is None or not {each.memory.owner_id for each in group.members} <= locked.keys():
        raise members.changed()
    kept = [each.memory for each in group.chosen(digests, keep)]
    if not kept:
        raise Invalid("keep", _("Choose at least one to keep."))
    return settling.keep_only(
        actor, locked, kept, [each.memory for each in group.members if each.memory not in kept]
    )
