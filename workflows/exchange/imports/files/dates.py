"""Dates as people and programs write them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from enum import StrEnum
from typing import Any

from dateutil import parser

_IN_FIGURES = re.compile(r"\s*(\d{1,2}) ?([/.-]) ?(\d{1,2}) ?\2 ?(\d{4}|\d\d)(?![\d/.-])[,T ]*(.*)")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[/.年년-] ?(\d{1,2}) ?[/.月월-] ?(\d{1,2})(?!\d)[.日일,T ]*(.*)")
_NUMBER = re.compile(r"\d{5,19}(?:[.,]\d+)?")
_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$")  # dateutil would turn GMT+1 into -01:00
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_LONGEST = 80


class Order(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


AMBIGUOUS = "ambiguous"


def evidence(value: str) -> str | None:
    """Return the order that a date in figures proves, or AMBIGUOUS if it reads two ways."""
    if len(value) > _LONGEST or not (match := _IN_FIGURES.fullmatch(value)):
        return None
    first, second = int(match[1]), int(match[3])
    if first > 12 or second > 12:
        return None if min(first, second) > 12 else Order.DAY_FIRST if first > 12 else Order.MONTH_FIRST
    # No country writes the month first with dots.
    return None if first == second or match[2] == "." else AMBIGUOUS


def parse(value: Any, order: Order | None, zone: tzinfo) -> datetime:
    """Raise ValueError for what is not a whole date. One that names no zone is in `zone`."""
    text = unicodedata.normalize("NFKC", str(value)).strip()
    if len(text) > _LONGEST:
        raise ValueError
    try:
        moment = _from_number(text) if _NUMBER.fullmatch(text) else _from_words(text, order)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (OverflowError, OSError):
        raise ValueError from None


def _from_number(text: str) -> datetime:
    number = float(text.replace(",", "."))
    if len(text) in {8, 14} and text.isdecimal() and text.startswith(("19", "20")):
        return parser.parse(text)
    if number < 100_000:
        return (_SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))).replace(tzinfo=None)
    if number < 1e8:
        raise ValueError
    while number > 1e11:  # thousandths of a second, or less
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _from_words(text: str, order: Order | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if match := _YEAR_FIRST.fullmatch(text):
        text = "{}-{:0>2}-{:0>2} {}".format(*match.groups())
    elif match := _IN_FIGURES.fullmatch(text):
        day, _separator, month, year, time = match.groups()
        if (order or evidence(text)) == Order.MONTH_FIRST:
            day, month = month, day
        century = "" if len(year) == 4 else "19" if year >= "70" else "20"
        text = f"{century}{year}-{month:0>2}-{day:0>2} {time}"
    elif not re.search("[A-Za-z]{3}", text):
        raise ValueError
    if match:
        datetime.fromisoformat(text[:10])  # dateutil would swap a day and a month that do not exist
    text = _BEFORE_OFFSET.sub("", text)
    # What the text leaves out comes from the default, so two defaults show whether it is complete.
    first, second = (parser.parse(text, default=each, tzinfos=_zone) for each in _DEFAULTS)
    if first != second:
        raise ValueError
    return first


_DEFAULTS = datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03")


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError  # CST and IST each mean several zones
    return offset
