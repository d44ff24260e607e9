"""What a report is made of. Pages and the API draw the same parts."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from uuid import UUID

from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

MAX_ROWS = 1000


class Tone(StrEnum):
    GOOD = "good"
    WARN = "warn"
    BAD = "bad"
    PLAIN = "plain"


@dataclass(frozen=True)
class Mark:
    text: str
    tone: Tone


@dataclass(frozen=True)
class Link:
    text: str
    page: str  # the name of a console page
    target_id: UUID | None = None


Cell = str | int | date | Mark | Link | list[str] | None


@dataclass(frozen=True)
class Section:
    name: str
    heading: str
    columns: dict[str, str]
    rows: list[dict[str, Cell]]
    note: str = ""


@dataclass(frozen=True)
class Period:
    """A range of days that includes its first and its last."""

    since: date
    until: date
    most_rows: int = MAX_ROWS  # of a list of what happened in it

    @property
    def moments(self) -> tuple[datetime, datetime]:
        zone = timezone.get_current_timezone()
        return datetime.combine(self.since, time.min, zone), datetime.combine(self.until, time.max, zone)


def facts(name: str, heading: str, *pairs: tuple[str, Cell], note: str = "") -> Section:
    rows: list[dict[str, Cell]] = [{"what": what, "value": value} for what, value in pairs]
    return Section(name, heading, {"what": _("What"), "value": _("Answer")}, rows, note)


def cut_short(total: int, period: Period) -> str:
    if total <= period.most_rows:
        return ""
    if period.most_rows < MAX_ROWS:
        message = _("These are the latest %(shown)d of %(total)d.")
    else:
        message = _("These are the latest %(shown)d of %(total)d. Choose a shorter period to see the rest.")
    return message % {"shown": period.most_rows, "total": total}


def as_of(counted_at: datetime | None) -> str:
    return _("People and memories were counted %s ago.") % timesince(counted_at) if counted_at else ""


def days(count: int | timedelta) -> str:
    number = count if isinstance(count, int) else count.days
    return ngettext("%d day", "%d days", number) % number
