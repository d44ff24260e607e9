"""When a request is due, and why. Nothing here reads a clock or a database.

Where a rule can be read in two ways, this takes the earlier date.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

import holidays
from dateutil.relativedelta import relativedelta
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from workflows.models.privacy import Clock, Regime

_DAY = timedelta(days=1)
_SATURDAY = 5


@dataclass(frozen=True)
class Step:
    on: date
    words: str


@dataclass(frozen=True)
class Deadline:
    steps: tuple[Step, ...]
    acknowledge_by: date | None = None

    @property
    def due_on(self) -> date:
        return self.steps[-1].on


def deadline(clock: Clock) -> Deadline:
    if clock.regime == Regime.CCPA:
        steps = _in_business_days(clock) if clock.is_opt_out else _in_days(clock)
        return Deadline(steps, _business_day(clock, 10))
    return Deadline(_in_months(clock))


def calendars() -> list[str]:
    countries = holidays.list_supported_countries(include_aliases=False)
    regions = [f"{country}-{region}" for country, regions in countries.items() for region in regions]
    return sorted([*countries, *regions])


def _in_months(clock: Clock) -> tuple[Step, ...]:
    steps = [Step(clock.received_on, _("The request was received."))]
    proved_on = clock.proof_received_on
    if clock.regime == Regime.UK_GDPR and proved_on and proved_on > clock.received_on:
        steps.append(
            Step(proved_on, _("The proof of identity that we asked for came, which starts the month."))
        )
    steps.append(_months_after(steps[-1].on, clock.extended))
    if clock.can_pause and clock.paused_days:
        words = ngettext(
            "The clock stood still for %d day, waiting for the person to clarify.",
            "The clock stood still for %d days, waiting for the person to clarify.",
            clock.paused_days,
        )
        steps.append(Step(steps[-1].on + clock.paused_days * _DAY, words % clock.paused_days))
    if closed := _why_closed(steps[-1].on, clock.calendar):
        words = _("That is %s, so the next working day counts.") % closed
        steps.append(Step(_first_working_day(steps[-1].on, clock.calendar), words))
    return tuple(steps)


def _months_after(start: date, extended: bool) -> Step:
    end = start + relativedelta(months=3 if extended else 1)
    words = _("Extended by two months, to three in all.") if extended else _("One month later.")
    if end.day != start.day:
        words += " " + _("That month has no day %d, so its last day counts.") % start.day
    return Step(end, words)


def _in_days(clock: Clock) -> tuple[Step, ...]:
    steps = [
        Step(clock.received_on, _("The request was received. This is day 1.")),
        Step(
            clock.received_on + 44 * _DAY,
            _("Day 45. Weekends and holidays count, and checking identity does not stop the clock."),
        ),
    ]
    if clock.extended:
        steps.append(Step(clock.received_on + 89 * _DAY, _("Extended by 45 days, to day 90.")))
    return tuple(steps)


def _in_business_days(clock: Clock) -> tuple[Step, ...]:
    words = _("The fifteenth business day, counting the day of receipt. It cannot be extended.")
    return Step(clock.received_on, _("The request was received.")), Step(_business_day(clock, 15), words)


def _business_day(clock: Clock, number: int) -> date:
    day = _first_working_day(clock.received_on, clock.calendar)
    for _earlier in range(number - 1):
        day = _first_working_day(day + _DAY, clock.calendar)
    return day


def _first_working_day(day: date, calendar: str) -> date:
    while _why_closed(day, calendar):
        day += _DAY
    return day


def _why_closed(day: date, calendar: str) -> str:
    if day.weekday() >= _SATURDAY:
        return _("a Saturday") if day.weekday() == _SATURDAY else _("a Sunday")
    name = calendar and _holidays(calendar, day.year).get(day)
    return _("a public holiday (%s)") % name if name else ""


@lru_cache(maxsize=256)
def _holidays(calendar: str, year: int) -> dict[date, str]:
    country, _dash, region = calendar.partition("-")
    return dict(holidays.country_holidays(country, subdiv=region or None, years=year, language="en_US"))
