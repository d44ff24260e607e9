"""How a list of events is spread over time."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Count, DateTimeField, Func, QuerySet, Value
from django.utils import timezone

MOST_EVENTS = 10_000
_MOST_SPANS = 100
_STEPS = [
    timedelta(minutes=each)
    for each in (1, 5, 15, 60, 180, 360, 720, 1440, 3 * 1440, 7 * 1440, 30 * 1440, 365 * 1440)
]


@dataclass(frozen=True)
class Span:
    start: datetime
    end: datetime
    decisions: Counter[str]


@dataclass(frozen=True)
class Timeline:
    spans: list[Span]
    is_partial: bool  # it covers only the newest `MOST_EVENTS`


def timeline_of(events: QuerySet[Any]) -> Timeline:
    """The events have `at`, as `trail.with_time` gives it."""
    times = events.values_list("at", flat=True)
    if (last := times.order_by("at").last()) is None:
        return Timeline([], is_partial=False)
    cutoff = next(iter(times.order_by("-at")[MOST_EVENTS : MOST_EVENTS + 1]), None)
    first = cutoff or times.order_by("at")[0]
    step = next((each for each in _STEPS if (last - first) / each < _MOST_SPANS), _STEPS[-1])
    midnight = timezone.localtime(first).replace(hour=0, minute=0, second=0, microsecond=0).astimezone(UTC)
    start = midnight + (first - midnight) // step * step
    spans = [
        Span(start + step * each, start + step * (each + 1), Counter())
        for each in range((last - start) // step + 1)
    ]
    binned = Func(Value(step), "at", Value(start), function="date_bin", output_field=DateTimeField())
    covered = events.filter(at__range=(first, last))
    for moment, decision, count in covered.values_list(binned, "policy_decision").annotate(Count("id")):
        spans[(moment - start) // step].decisions[decision] = count
    return Timeline(spans, is_partial=cutoff is not None)
