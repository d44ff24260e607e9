"""What an agent may be given at this instant, whether it recalls, lists or asks by id."""

from dataclasses import dataclass
from datetime import datetime

from governance.models import Purpose
from governance.people.choices import Choices
from governance.policy import Policy
from governance.vocabulary import Scope
from memories.versions import unenforced
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Omission, Status


@dataclass(frozen=True)
class Allowance:
    policy: Policy
    purpose: Purpose
    choices: Choices
    sensitivities: frozenset[str]
    now: datetime

    def concerns(self, memory: Snapshot) -> bool:
        return memory.purpose == self.purpose.slug or memory.scope == Scope.GLOBAL

    def objection_to(self, memory: Snapshot) -> Omission | None:
        private = memory.scope == Scope.USER
        if memory.expires_at <= self.now:
            return Omission.EXPIRED
        if objection := unenforced.objection(self.policy, self.purpose, memory, self.now):
            return objection
        if memory.sensitivity not in self.sensitivities:
            return Omission.ABOVE_CEILING
        if memory.restrictions:
            return Omission(memory.restrictions[0])
        if self.choices.has_ended(self.purpose.slug) or (
            private and not self.choices.cover(self.purpose, memory.categories)
        ):
            return Omission.NO_CONSENT
        if memory.status != Status.ACTIVE:
            return Omission.SUPERSEDED if memory.status == Status.SUPERSEDED else Omission.WAITING
        return Omission.SUPPRESSED if private and self.choices.stops_recall else None
