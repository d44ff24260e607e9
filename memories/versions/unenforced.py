"""What a new policy means for a version that the job which applies it has not reached yet."""

from collections.abc import Collection
from datetime import datetime

from governance.models import Purpose
from governance.policy import Policy, Rules, Treatment
from governance.vocabulary import Scope
from memories.versions import lifetimes
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Omission

_TAKES_OUT_OF_USE = {Treatment.REFUSE, Treatment.HOLD, Treatment.REDACT}


def treatments(rules: Rules, labels: Collection[str], held_for: Collection[str]) -> set[str]:
    """Return what the rules would newly do. Nothing is held twice for the same thing."""
    found = {
        rules.treatment(label)
        for label in labels
        if label not in held_for or rules.treatment(label) != Treatment.HOLD
    }
    return {Treatment.REFUSE} if Treatment.REFUSE in found else found


def objection(active: Policy, purpose: Purpose, memory: Snapshot, now: datetime) -> Omission | None:
    """Return why no agent may have the memory, so that a policy holds with every worker stopped."""
    if memory.checked_under >= active.version or memory.scope == Scope.GLOBAL:
        return None
    unverified = not memory.verified and memory.scope == Scope.USER
    if memory.kept_from + lifetimes.life(active.rules, purpose, memory.kind, unverified=unverified) <= now:
        return Omission.EXPIRED
    due = treatments(active.rules, memory.labels, memory.held_for)
    return Omission.POLICY if due & _TAKES_OUT_OF_USE else None
