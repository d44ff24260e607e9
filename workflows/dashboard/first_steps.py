"""How far a new organisation has come, by what has happened in it."""

from dataclasses import dataclass

from audit.vocabulary import Action
from governance.actors import Actor
from governance.grants import trail
from governance.models import Agent, ApiKey


@dataclass(frozen=True)
class FirstSteps:
    agent: Agent | None
    has_key: bool  # one that works: it may have needed a second approver
    has_called: bool
    has_remembered: bool


def first_steps(actor: Actor) -> FirstSteps | None:
    """Return None once an agent has recalled a memory, which is where the steps lead."""
    events = trail.visible_events(actor)
    if events.filter(trail.GAVE_TEXT, action=Action.MEMORY_USED).exists():
        return None
    keys = ApiKey.objects.filter(agent__isnull=False, awaits_approval=False)
    return FirstSteps(
        agent=Agent.objects.order_by("created_at").first(),
        has_key=keys.filter(ApiKey.live()).exists(),
        has_called=keys.filter(last_used_at__isnull=False).exists(),
        has_remembered=events.filter(action=Action.MEMORY_CREATED).exists(),
    )
