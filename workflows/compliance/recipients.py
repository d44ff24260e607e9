"""Which assistants and outside models have had a person's data, as far as the audit trail goes back."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Count, Max, Min, Q, QuerySet
from django.db.models.fields.json import KT

from audit.models import Event
from audit.vocabulary import Action, Decision
from governance.models import Agent
from governance.tenancy import INSTALLATION_ID, current_tenant_id, within
from memories.access import uses

_TO_A_MODEL = [Action.EXTRACTION_SENT, Action.CONFLICT_SENT, Action.SESSION_SENT]
# An agent reaches only its own conversations, tasks and tool calls, and most replies about one repeat some of
# it. So every dealing with them counts, and not only what is recorded as a reading.
_STATE = ("session.", "thread.", "run.", "tool.", "approval.")
_TO_AN_AGENT = [
    Action.MEMORY_USED,
    Action.CONTEXT_BUILT,
    Action.PACKAGE_DOWNLOADED,
    *(each for each in Action if each.endswith(".read") or each.startswith(_STATE)),
]


@dataclass(frozen=True)
class Recipient:
    type: str  # "agent", "model", or "app" for an MCP client that the person has connected
    name: str
    application: str | None
    times: int
    first_at: datetime
    last_at: datetime


def of_person(subject_ids: Collection[UUID]) -> list[Recipient]:
    """`subject_ids` are all that have named the person in events."""
    events = Event.objects.filter(tenant_id=current_tenant_id(), subject_id__in=subject_ids)
    agents = Agent.objects.select_related("application").in_bulk()
    given_nothing = Q(details__has_key="memories", details__memories=[]) | Q(policy_decision=Decision.DENY)
    given = events.filter(action__in=_TO_AN_AGENT, agent_id__in=agents).exclude(given_nothing)
    sent = events.filter(action__in=_TO_A_MODEL)
    connected = events.filter(action=Action.TOKEN_ISSUED).annotate(address=KT("details__destination"))
    return [
        *(
            Recipient("agent", agents[agent_id].name, agents[agent_id].application.slug, *span)
            for agent_id, *span in _spans(given, "agent_id")
        ),
        *(Recipient("model", model, None, *span) for model, *span in _spans(sent, "model")),
        *(Recipient("app", address, None, *span) for address, *span in _spans(connected, "address")),
    ]


def of_memories(memory_ids: Collection[UUID]) -> list[str]:
    """Return the names of this tenant's agents that were given any of these, for whomever they worked."""
    given = uses.in_this_tenant().filter(memory_id__in=memory_ids).values("event__agent_id")
    return list(Agent.objects.filter(id__in=given).order_by("name").values_list("name", flat=True))


def reached_other_tenants(memory_ids: Collection[UUID]) -> bool:
    if not memory_ids:
        return False
    ours = uses.counts(memory_ids).total()
    with within(INSTALLATION_ID):
        return uses.counts(memory_ids).total() > ours


def may_be_incomplete() -> bool:
    """Return whether old events have been dropped, which may have named further recipients."""
    return Event.objects.filter(tenant_id=current_tenant_id(), action=Action.BODIES_DROPPED).exists()


def _spans(events: QuerySet[Event], column: str) -> Iterator[Any]:
    """Say how often, and from when to when, each value of the column occurs."""
    rows = events.values_list(column).annotate(
        Count("id"), first_at=Min("timestamp"), last_at=Max("timestamp")
    )
    return iter(rows.order_by("first_at"))
