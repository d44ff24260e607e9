"""The figures on the console's first page."""

import datetime
from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from audit.vocabulary import Decision
from governance.actors import Actor
from governance.permissions import Permission
from workflows.dashboard import census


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
    secrets_by_actor: dict[str, int]  # by the type of actor; the system writes only for imports
    writes: list[Day]
    surges: list["Surge"]
    counted_at: datetime.datetime | None


def measure(actor: Actor) -> Overview:
    actor.require(Permission.AUDIT_READ)
    counts = census.current()
    return Overview(
        **counts.totals,
        secrets_by_actor=dict(sorted(counts.secrets_by_actor.items())),
        writes=_writes(counts),
        surges=_surges(counts),
        counted_at=counts.counted_at,
    )


def _writes(counted: census.Counts) -> list[Day]:
    today, zone = timezone.localdate(), timezone.get_current_timezone()
    dates = [today - datetime.timedelta(days=back) for back in reversed(range(census.DAYS))]
    counts: Counter[tuple[datetime.date, str]] = Counter()
    for hour, decision, count in counted.writes_by_hour:
        counts[datetime.datetime.fromisoformat(hour).astimezone(zone).date(), decision] += count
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


def _surges(counted: census.Counts) -> list[Surge]:
    """Return the agents whose last 24 hours were at least ten, and three times their daily mean before."""
    counts: Counter[tuple[UUID, str, bool]] = Counter()
    for agent_id, action, recent, count in counted.writes_by_agent:
        counts[UUID(agent_id), "refusals" if action in census.REFUSALS else "writes", recent] += count
    # An agent's first day has nothing to be compared with.
    seasoned = {agent_id for agent_id, _what, recent in counts if not recent}
    found = (
        Surge(who, what, count, counts[who, what, False] / census.DAYS_TO_COMPARE)
        for (who, what, recent), count in counts.items()
        if recent
    )
    return [
        each
        for each in found
        if each.today >= max(10, 3 * each.usual) and (each.agent_id in seasoned or each.what == "refusals")
    ]
