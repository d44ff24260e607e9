"""Lays out the overview's stacked bars, in the units of its SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from workflows.dashboard.overview import Day

LEFT, WIDTH, BASE, HEIGHT = 40, 540, 170, 155


@dataclass(frozen=True)
class Segment:
    kind: str
    y: int
    height: int


@dataclass(frozen=True)
class Bar:
    day: Day
    x: int
    segments: list[Segment]
    labelled: bool


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    ticks: list[tuple[int, int]]  # value, y
    is_empty: bool


def lay_out(days: Sequence[Day]) -> Chart:
    tallest = max(day.stored + day.held + day.refused for day in days)
    top = _round_up(tallest)
    bars = []
    for position, day in enumerate(days):
        segments, y = [], BASE
        for kind, count in (("stored", day.stored), ("held", day.held), ("refused", day.refused)):
            if count:
                height = max(2, round(count * HEIGHT / top))  # one refusal among thousands still shows
                y -= height
                segments.append(Segment(kind, y, height - 1))
        x = LEFT + position * WIDTH // len(days)
        bars.append(Bar(day, x, segments, labelled=(len(days) - 1 - position) % 7 == 0))
    return Chart(bars, [(value, BASE - value * HEIGHT // top) for value in (0, top // 2, top)], not tallest)


def _round_up(value: int) -> int:
    """Return a round, even number that is no smaller."""
    power: int = 10 ** int(math.log10(max(value, 1)))
    steps = (round(power * step) for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10))
    return next(top for top in steps if top >= value and top % 2 == 0)
