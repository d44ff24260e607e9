"""The figures on the console's first page."""

import datetime
from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, F, Q
from django.db.models.functions import TruncDate
from django.db.models.lookups import GreaterThan
from django.utils import timezone

from audit.vocabulary import Action, Decision
from governance.actors import Actor
from governance.trail import visible_events
from governance.vocabulary import Scope
from memories.access import live, with_status
from memories.vocabulary import Status

DAYS = 30
_REFUSALS = [Action.MEMORY_REJECTED_POLICY, Action.MEMORY_REJECTED_SENSITIVE]
_WRITES = [Action.MEMORY_CREATED, Action.MEMORY_UPDATED, *_REFUSALS]


@dataclass(frozen=True)
class Day:
    date: datetime.date
    stored: int
    held: int
    refused: int


@dataclass(frozen=True)
class Overview:
    active_memories: int
    people: int
    teams: int
    expiring_in_30_days: int
    recalls_this_week: int
    agents_this_week: int
    refused_this_week: int
    secrets_this_week: int
    writes: list[Day]
    surges: list["Surge"]


def measure(actor: Actor) -> Overview:
    now = timezone.now()
    recalls, refusals = Q(action=Action.MEMORY_USED), Q(action__in=_REFUSALS)
    week = visible_events(actor).filter(recalls | refusals, timestamp__gt=now - datetime.timedelta(days=7))
    activity = week.aggregate(
        recalls_this_week=Count("id", filter=recalls),
        agents_this_week=Count("agent_id", filter=recalls, distinct=True),
        refused_this_week=Count("id", filter=refusals),
        secrets_this_week=Count("id", filter=refusals & Q(details__reasons__contains="secret")),
    )
    holdings = with_status(live(), Status.ACTIVE).aggregate(
        active_memories=Count("id", filter=Q(restrictions=[])),
        people=Count("owner", filter=Q(scope=Scope.USER), distinct=True),
        teams=Count("owner", filter=Q(scope=Scope.TEAM), distinct=True),
        expiring_in_30_days=Count("id", filter=Q(expires_at__lte=now + datetime.timedelta(days=30))),
    )
    return Overview(**holdings, **activity, writes=_writes(actor), surges=_surges(actor))


def _writes(actor: Actor) -> list[Day]:
    dates = [timezone.localdate() - datetime.timedelta(days=back) for back in reversed(range(DAYS))]
    start = datetime.datetime.combine(dates[0], datetime.time.min, timezone.get_current_timezone())
    events = visible_events(actor).filter(action__in=_WRITES, timestamp__gte=start)
    rows = events.values_list(TruncDate("timestamp"), "policy_decision").annotate(Count("id"))
    counts = Counter({(date, decision): count for date, decision, count in rows})
    return [
        Day(date, counts[date, Decision.ALLOW], counts[date, Decision.HOLD], counts[date, Decision.DENY])
        for date in dates
    ]


@dataclass(frozen=True)
class Surge:
    agent_id: UUID
    what: str  # "refusals" or "writes"
    today: int
    usual: float


def _surges(actor: Actor) -> list[Surge]:
    """Return the agents whose last 24 hours were at least ten, and three times their daily mean before."""
    day, days = timezone.now() - datetime.timedelta(days=1), 14
    events = visible_events(actor).filter(
        action__in=_WRITES, timestamp__gt=day - datetime.timedelta(days=days)
    )
    rows = (
        events.exclude(agent_id=None)
        .values_list("agent_id", "action", GreaterThan(F("timestamp"), day))
        .annotate(Count("id"))
    )
    counts: Counter[tuple[UUID, str, bool]] = Counter()
    for agent_id, action, recent, count in rows:
        counts[agent_id, "refusals" if action in _REFUSALS else "writes", recent] += count
    # An agent's first day has nothing to be compared with.
    seasoned = {agent_id for agent_id, _what, recent in counts if not recent}
    found = (
        Surge(who, what, count, counts[who, what, False] / days)
        for (who, what, recent), count in counts.items()
        if recent
    )
    return [
        each
        for each in found
        if each.today >= max(10, 3 * each.usual) and (each.agent_id in seasoned or each.what == "refusals")
    ]
