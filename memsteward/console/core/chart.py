"""Lays out stacked bars, in the units of their SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from django_stubs_ext import StrOrPromise

LEFT, TOP, FOOT = 44, 8, 24
_LABEL_WIDTH = 110


@dataclass(frozen=True)
class Series:
    label: StrOrPromise
    tone: str  # good, warn, bad or plain


@dataclass(frozen=True)
class Column:
    label: str
    counts: Sequence[int]  # one for each series
    url: str = ""
    span: tuple[str, str] | None = None  # its start and end, for brushing


@dataclass(frozen=True)
class Bar:
    column: Column
    x: int
    parts: list[tuple[Series, int, int, int]]  # with the count, the y and the height
    is_labelled: bool


@dataclass(frozen=True)
class Chart:
    series: Sequence[Series]
    columns: Sequence[Column]
    width: int = 590
    height: int = 190

    @property
    def is_empty(self) -> bool:
        return not self._tallest

    @property
    def step(self) -> int:
        return min((self.width - LEFT - 12) // len(self.columns), 72)

    @property
    def bar_width(self) -> int:
        return max(round(self.step * 0.72), 1)

    @property
    def middle(self) -> int:
        return self.bar_width // 2

    @property
    def ticks(self) -> list[tuple[int, int]]:
        top = _round_up(self._tallest)
        return [(value, self.height - FOOT - round(value * self._scale)) for value in (0, top // 2, top)]

    @property
    def bars(self) -> list[Bar]:
        bars, scale, every = [], self._scale, math.ceil(_LABEL_WIDTH / self.step)
        for position, column in enumerate(self.columns):
            parts, y = [], self.height - FOOT
            for series, count in zip(self.series, column.counts, strict=True):
                height = max(3, round(count * scale)) if count else 0  # one among thousands still shows
                y -= height
                parts.append((series, count, y, height - 1))
            bars.append(Bar(column, LEFT + position * self.step, parts, position % every == every // 2))
        return bars

    @property
    def _tallest(self) -> int:
        return max((sum(each.counts) for each in self.columns), default=0)

    @property
    def _scale(self) -> float:
        return (self.height - FOOT - TOP) / _round_up(self._tallest)


def _round_up(value: int) -> int:
    """Return a round, even number that is no smaller."""
    power: int = 10 ** int(math.log10(max(value, 1)))
    steps = (round(power * step) for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10))
    return next(top for top in steps if top >= value and top % 2 == 0)
