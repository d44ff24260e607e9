"""Numbers, durations, times and dates, each in a form that does not depend on how it was written."""

import re
from collections import defaultdict
from collections.abc import Callable

Values = dict[str, frozenset[str]]

_N = r"\d{1,12}(?:[.,]\d{1,3}){0,4}"
_MINUTES = {"second": 1 / 60, "minute": 1, "min": 1, "hour": 60, "day": 1440, "week": 10_080}
_MINUTES |= {"month": 43_200, "year": 518_400}  # twelve months, so that the two agree
_UNIT = "|".join(_MINUTES)
_PERIODS = {"hourly": 60, "daily": 1440, "weekly": 10_080, "fortnightly": 20_160, "monthly": 43_200}
_PERIODS |= {"quarterly": 129_600, "yearly": 518_400}
_MONTH = (
    "january|february|march|april|june|july|august|september|october|november|december"
    r"|jan|feb|apr|aug|sept?|oct|nov|dec|(?:(?<=\d )|(?<=th )|(?<=in )|(?<=of ))may|may(?= \d)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
# A number after one of these tells which thing is meant, not how much of it there is.
_LABEL = re.compile(
    r"\b(room|order|ticket|invoice|priority|tier|level|phase|step|issue|case|project|building|gate|server"
    r"|node|team|sprint|chapter|grade|sev|severity|[pq]) (\d+)\b(?= .*\w)"
    r"|^((?:the )?[a-z]+) ([\d.]+)(?= (?:is|have|was) )"
    r"|^(the) (20\d\d)(?= [a-z])"
)


def _number(text: str) -> float:
    plain = re.sub(r",(?=\d{3}\b)", "", text).replace(",", ".")
    return float(plain) if plain.count(".") < 2 else float(plain.replace(".", ""))


def _clock(found: re.Match[str]) -> str:
    # On a twelve-hour dial, because "at 6" does not say which half of the day it means.
    hour, _, minute = found[1].replace(".", ":").partition(":")
    return f"{int(hour) % 12}:{minute or '00'}"


def _date(found: re.Match[str]) -> str:
    day = (found[1] or found[3] or "").rstrip("stndrh").lstrip("0")
    return f"{found[2][:3]} {day}"


_Reader = Callable[[re.Match[str]], str]
_READERS: tuple[tuple[str, str, _Reader], ...] = (
    ("date", rf"(?:({_DAY}) (?:of )?)?({_MONTH})(?: ({_DAY})\b)?", _date),
    ("weekday", r"(mon|tues|wednes|thurs|fri|satur|sun)day", lambda m: m[1]),
    (
        "period",
        rf"({_N}) time (?:a|per|each|every) ({_UNIT})",
        lambda m: f"{_MINUTES[m[2]] / (_number(m[1]) or 1):.0f}",
    ),
    ("period", rf"every ({_N}) ({_UNIT})", lambda m: f"{_MINUTES[m[2]] * _number(m[1]):.0f}"),
    ("period", "|".join(_PERIODS), lambda m: str(_PERIODS[m[0]])),
    (
        "duration",
        rf"({_N}) (?:business |working )?({_UNIT})(?: long)?",
        lambda m: f"{_MINUTES[m[2]] * _number(m[1]):.2f}",
    ),
    ("duration", rf"(?:for|within|after|last|take) a ({_UNIT})", lambda m: f"{_MINUTES[m[1]]:.2f}"),
    ("clock", r"(\d{1,2}(?:[:.]\d\d)?) (?:ante|pm|o clock)", _clock),
    ("clock", r"(\d{1,2}:\d\d)", _clock),
    ("clock", r"(?<=\bat )(\d{1,2})(?=$| (?:on|in|every|each) )", _clock),
    ("rank", r"(\d+)(?:st|nd|rd|th)", lambda m: m[1]),
    ("rank", rf"(?<=the )(?:{'|'.join(_ORDINALS)})", lambda m: str(_ORDINALS.index(m[0]) + 1)),
    ("number", r"\d+(?:[.,:/]\d+)*", lambda m: re.sub(r",(?=\d{3}\b)|\.00$", "", m[0])),
)
_COMPILED = [(kind, re.compile(rf"\b(?:{pattern})\b"), read) for kind, pattern, read in _READERS]


def take_quantities(text: str) -> tuple[Values, str]:
    """Return the quantities by kind, and the text without them."""
    text = _LABEL.sub(lambda label: re.sub(r"[ .]", "_", label[0].removeprefix("the ") + "_"), text)
    values: defaultdict[str, set[str]] = defaultdict(set)
    for kind, pattern, read in _COMPILED:
        if found := [read(each) for each in pattern.finditer(text)]:
            values[kind].update(found)
            text = pattern.sub("", text)
    if dates := values.get("date"):
        values["date"] = {part for date in dates for part in date.split()}  # "May" agrees with "3 May"
    return {kind: frozenset(found) for kind, found in values.items()}, " ".join(text.split())
