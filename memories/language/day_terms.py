"""The terms by which "yesterday" finds yesterday's memories. No word looks like one.

`@DATE` is the day on which a memory was true, and `#DATE` a day that it is about.
"""

import re
from dataclasses import dataclass
from datetime import date

from memories.language import days

_ISO_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_NAMES_A_DAY = "#"
_READ = 1000  # characters


@dataclass(frozen=True)
class AskedDays:
    rest: str  # of the query
    fitting: tuple[str, ...]
    misleading: tuple[str, ...]


def of_memory(text: str, seen: date, *, happened: bool) -> list[str]:
    periods = days.relative(text[:_READ], seen) if date.min.year < seen.year < date.max.year else []
    about = [day for period in periods for day in period.days] + ([seen] if happened else [])
    terms = [f"@{seen}", *(f"#{day}" for day in [*about, *_ISO_DATE.findall(text)])]
    return [*terms, _NAMES_A_DAY] if periods else terms


def asked_in(query: str, today: date) -> AskedDays | None:
    """A question about today or later is seldom about what was learnt then: "What shall I cook today?"."""
    if not (periods := days.relative(query[:_READ], today)):
        return None
    fitting = [f"#{day}" for period in periods for day in period.days]
    if any(period.last >= today for period in periods):
        return AskedDays(query, tuple(fitting), ())
    fitting += [f"@{day}" for period in periods for day in period.days]
    rest = query
    for start, end in (period.span for period in reversed(periods)):
        rest = rest[:start].rstrip() + rest[end:]
    return AskedDays(rest if re.search(r"\w", rest) else query, tuple(fitting), (_NAMES_A_DAY,))
