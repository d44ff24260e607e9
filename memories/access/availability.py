"""Says whether agents get a memory, from the state that it is in. For messages after a decision."""

from django.utils.translation import gettext as _

from governance.vocabulary import Scope
from memories.access.reach import readers_of
from memories.models import Memory
from memories.vocabulary import Status


def obstacle(memory: Memory) -> str:
    """Return why no agent gets the memory, or nothing if it serves."""
    reasons = [
        (memory.has_expired, _("It has expired, so no agent gets it.")),
        (
            memory.is_quarantined,
            _("It is quarantined in an incident, so no agent gets it until that is decided."),
        ),
        (memory.is_paused, _("It is paused, so no agent gets it until it is resumed.")),
        (memory.is_withheld, _("A later version of it was lost, so no agent gets it until it is corrected.")),
        (memory.is_superseded, _("It was set aside or retired, so no agent gets it.")),
        (memory.status != Status.ACTIVE, _("It has not been approved, so no agent gets it.")),
    ]
    if reason := next((reason for applies, reason in reasons if applies), ""):
        return reason
    if memory.scope != Scope.GLOBAL and not readers_of(memory).exists():
        return _("No agent that is switched on may read it, given its purpose and its sensitivity.")
    return ""


def describe(memory: Memory) -> str:
    if memory.is_shared:
        return obstacle(memory) or _("Agents can use it from now on.")
    return obstacle(memory) or _("Agents can use it, as far as its person’s choices allow.")
