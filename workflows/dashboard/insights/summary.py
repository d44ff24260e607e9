"""Adds up the counts for one selection."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import TypeVar
from uuid import UUID

from django.db.models import Case, Q, Sum, Value, When

from governance.actors import Actor
from governance.permissions import Permission
from workflows.dashboard.insights import counting
from workflows.dashboard.insights.figures import FIGURES, Selection
from workflows.dashboard.insights.sources import MEMORIES, Rows
from workflows.models.census import Tally

K = TypeVar("K")
Figures = Counter[str]

_OF_SOURCE = {
    source: [(name, each) for name, each in FIGURES.items() if each.source == source]
    for source in {each.source for each in FIGURES.values()}
}


@dataclass(frozen=True)
class Insights:
    selection: Selection
    totals: Figures
    by_day: dict[date, Figures]
    by_agent: dict[UUID, Figures]
    by_purpose: dict[str, Figures]
    by_team: dict[UUID, Figures]  # a person in two teams counts for both
    counted_at: datetime | None  # None when it is this instant's
    is_complete: bool  # False until a large tenant's past has been counted


def measure(actor: Actor, selection: Selection) -> Insights:
    actor.require(Permission.AUDIT_READ)
    is_large = counting.is_large()
    if is_large:
        daily, parts = _stored(selection)
    else:
        counts = [*counting.count_flows(selection.since, selection.until), *counting.count_stock()]
        daily = parts = [each for each in counts if selection.has(each)]
    by_day = _sums(daily, selection, lambda each: [] if each.source == MEMORIES else [each.day])
    return Insights(
        selection,
        totals=_sums(parts, selection, lambda each: [True])[True],
        by_day={day: by_day[day] for day in selection.days},
        by_agent=dict(_sums(parts, selection, lambda each: filter(None, [each.agent_id]))),
        by_purpose=dict(_sums(parts, selection, lambda each: filter(None, [each.purpose]))),
        by_team=dict(_sums(parts, selection, lambda each: each.team_ids)),
        counted_at=counting.counted_at() if is_large else None,
        is_complete=not is_large or counting.is_complete(selection.since, selection.until),
    )


def _stored(selection: Selection) -> tuple[list[Tally], list[Tally]]:
    """Return the counts by day alone, and those by all but the day. Postgres adds them up."""
    wanted = {"agent_id": selection.agent_id, "purpose": selection.purpose}
    kept = Tally.objects.filter(**{name: value for name, value in wanted.items() if value})
    kept = kept.filter(team_ids__contains=[selection.team_id]) if selection.team_id else kept
    flows = Q(source__in=counting.FLOWS, day__range=(selection.since, selection.until))
    # Of a memory's last use, all that counts is whether it was before the period.
    last_use = Case(
        When(day__gte=selection.since, then=Value(selection.since)),
        When(day__isnull=False, then=Value(date.min)),
    )
    daily: Rows = kept.filter(flows).values("source", "detail", "day")
    parts: Rows = kept.filter(flows | Q(source=MEMORIES)).values(
        "source", "detail", "agent_id", "purpose", "team_ids", when=last_use
    )
    return (
        [Tally(count=row.pop("sum"), **row) for row in daily.annotate(sum=Sum("count"))],
        [Tally(count=row.pop("sum"), day=row.pop("when"), **row) for row in parts.annotate(sum=Sum("count"))],
    )


def _sums(
    counts: Sequence[Tally], selection: Selection, keys: Callable[[Tally], Iterable[K]]
) -> dict[K, Figures]:
    sums: dict[K, Figures] = defaultdict(Counter)
    for tally in counts:
        names = [name for name, figure in _OF_SOURCE[tally.source] if figure.counts(tally, selection)]
        # A rating counts whether it was of an answer or of a memory.
        names += [tally.detail] if tally.source in {"answers", "feedback"} else []
        for key in keys(tally):
            for name in names:
                sums[key][name] += tally.count
    return sums
