"""A group as a reviewer sees it, and what binds a decision to that."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from uuid import UUID

from django.db.models import Count, Q
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from audit.models import Event
from audit.vocabulary import Action
from governance.errors import Conflict, Invalid
from governance.models import Review
from governance.tenancy import current_tenant_id
from memories.models import Memory, Version
from memories.versions import proposals

_PROPOSING = Action.MEMORY_CREATED, Action.MEMORY_UPDATED, Action.MEMORY_UNCHANGED


@dataclass(frozen=True)
class Support:
    """How often something was proposed, and by how many: people, or else the agents and staff who did."""

    times: int = 0
    proposers: frozenset[UUID] = frozenset()

    def __add__(self, other: "Support") -> "Support":
        return Support(self.times + other.times, self.proposers | other.proposers)


@dataclass(frozen=True)
class Member:
    version: Version
    review: Review | None = None  # None for a memory in use
    support: Support = Support()

    @property
    def id(self) -> UUID:
        return self.review.id if self.review else self.version.memory_id

    @property
    def memory(self) -> Memory:
        return self.version.memory

    @property
    def digest(self) -> str:
        return self.review.digest if self.review else proposals.digest(self.memory, self.version)


@dataclass(frozen=True)
class Group:
    id: UUID
    members: Sequence[Member]

    @property
    def waiting(self) -> list[Member]:
        return [each for each in self.members if each.review]

    @property
    def in_use(self) -> list[Member]:
        return [each for each in self.members if not each.review]

    @property
    def support(self) -> Support:
        return sum((each.support for each in self.members), Support())

    def chosen(self, digests: Mapping[UUID, str], keep: Collection[UUID]) -> list[Member]:
        """Return the members to keep, if the group is still exactly what its reviewer saw."""
        if {each.id: each.digest for each in self.members} != dict(digests):
            raise changed()
        kept = [each for each in self.members if each.id in keep]
        if len(kept) < len(set(keep)):
            raise Invalid("keep", _("Name only members of this group."))
        if len({each.memory.id for each in kept}) < len(kept):
            raise Invalid("keep", _("A memory has one wording. Keep either it or the change to it."))
        return kept


def changed() -> Conflict:
    return Conflict(_("This group changed after you opened it. Read it again."), code="group_changed")


def support_of(rows: Collection[Review]) -> dict[UUID, Support]:
    """Count, by the id of each review, the writes since it was opened. A repeat of its words is one."""
    if not rows:
        return {}
    about = Event.objects.filter(tenant_id=current_tenant_id(), action__in=_PROPOSING)
    since = [Q(resource_id=each.target_id, timestamp__gte=each.created_at) for each in rows]
    counted = about.filter(reduce(or_, since)).values_list("resource_id", Coalesce("subject_id", "actor_id"))
    found: dict[UUID, Support] = defaultdict(Support)
    for target_id, who, times in counted.annotate(Count("id")):
        found[target_id] += Support(times, frozenset([who] if who else []))
    return {each.id: found[each.target_id] for each in rows}
