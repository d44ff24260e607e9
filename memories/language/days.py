"""The days that a text names: "yesterday", "nächste Woche", "on Friday", "le 14 juin".

The words are dateparser's. Its own search is not used, since it takes "may", "we" and "at 9" for dates.
"""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Any

from dateutil.relativedelta import relativedelta

from memories.language.keywords import UNSPACED

# Where two of them share a word, the earlier counts.
LANGUAGES = "en de fr es it pt nl pl sv da nb fi cs ro hu el ru uk tr ar zh ja ko".split()  # noqa: SIM905

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_STEP = re.compile(r"(?P<ahead>in )?(?P<count>\d|\\1) (?P<unit>day|week|month)(?: ago)?")
_BEFORE, _AFTER = rf"(?<![^\W{UNSPACED}])", rf"(?![^\W{UNSPACED}])"
# Also ordinary words, such as the French "ma" and the Spanish "segunda".
_AMBIGUOUS = {"ma", "huom", "يومين", "segunda", "quarta", "quinta", "sexta", "pazar"}
# "Hier" is "here" in German and Dutch; "Morgen" and "mañana" are also the morning.
_NOT_A_DAY = re.compile(
    r"\b(?:ich|ist|sind|wer|was|wie|wo|wir|der|die|das|ik|het|een|wat|waar|zijn)\b.*?\b(hier)\b"
    r"|\b(hier)\b(?=.*\b(?:ich|ist|sind|wir|der|die|das|ik|het|een|zijn)\b)"
    r"|\b(?:am|guten|jeden|heute|gestern|den|la|esta|cada) (morgen|mañana)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    span: tuple[int, int]  # of the words that name it

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(offset) for offset in range((self.last - self.first).days + 1)]


def relative(text: str, today: date) -> list[Period]:
    """Return what fixed phrases name, such as "yesterday" and "next month"."""
    found, (phrases, steps) = [], _phrases()
    for match in phrases.finditer(text):
        mistaken = {each.span(each.lastindex or 0) for each in _NOT_A_DAY.finditer(text)}
        if match.span() not in mistaken and (step := steps.get(_plain(match[0]))):
            found.append(_period(step["unit"], int(step["count"]), bool(step["ahead"]), today, match.span()))
    return found


def named(text: str, today: date, *, past: bool) -> Period | None:
    """Return the one period that a sentence names in any way, or None if it names several or none.

    `past` says which way to look for a weekday, or for a date without a year.
    """
    found = list(_dates(text, today, past)) or [*relative(text, today), *_counted(text, today)]
    weekdays = list(_weekdays(text, today, past))
    if len(found) == len(weekdays) == 1 and len(found[0].days) == len(_WEEKDAYS):  # "on Tuesday next week"
        day = found[0].days[weekdays[0].first.weekday()]
        return Period(day, day, weekdays[0].span)
    found = found or weekdays
    return found[0] if len({(each.first, each.last) for each in found}) == 1 else None


def is_name(word: str) -> bool:
    """Whether it is the name of a weekday or of a month."""
    return _plain(word) in _names(tuple(_WEEKDAYS), shortest=5)[1] | _names(tuple(MONTHS), shortest=3)[1]


def _period(unit: str, count: int, ahead: bool, today: date, span: tuple[int, int]) -> Period:
    count = count if ahead else -count
    day = today + (relativedelta(months=count) if unit == "month" else timedelta(**{f"{unit}s": count}))
    if unit == "month":
        return Period(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]), span)
    first = day - timedelta(day.weekday()) if unit == "week" else day
    return Period(first, first + timedelta(6 if unit == "week" else 0), span)


def _counted(text: str, today: date) -> Iterator[Period]:
    for pattern, step, numbers in _counts():
        if match := pattern.search(text):
            count = int(match[1] if match[1].isdigit() else numbers.get(_plain(match[1]), 1))
            yield _period(step["unit"], count, bool(step["ahead"]), today, match.span())


def _weekdays(text: str, today: date, past: bool) -> Iterator[Period]:
    pattern, numbers = _names(tuple(_WEEKDAYS), shortest=5)
    for match in re.finditer(pattern, text, re.IGNORECASE):
        direction = -1 if past else 1
        if (weekday := numbers.get(_plain(match[0]))) is not None:
            day = today + timedelta(direction * (direction * (weekday - today.weekday()) % 7 or 7))
            yield Period(day, day, match.span())


def _dates(text: str, today: date, past: bool) -> Iterator[Period]:
    month, numbers = _names(tuple(MONTHS), shortest=3)
    day, year = r"(?<![\d:])(\d{1,2})(?![\d:])(?:st|nd|rd|th|er|\.)?", r"(?:,? (?:de )?((?:19|20)\d\d)\b)?"
    forms = rf"(?:{day} (?:of |de )?({month})|({month})(?: the)? ?{day}){year}"
    spelt = (
        (int(match[1] or match[4]), numbers.get(_plain(match[2] or match[3]), -1) + 1, match[5], match.span())
        for match in re.finditer(forms, text, re.IGNORECASE)
    )
    for number, in_month, written, span in [*spelt, *_numeric(text)]:
        for each in [int(written)] if written else [today.year, today.year + (-1 if past else 1)]:
            with suppress(ValueError):
                when = date(each, in_month, number)
                if written or (when <= today if past else when >= today):
                    yield Period(when, when, span)
                    break


def _numeric(text: str) -> Iterator[tuple[int, int, str | None, tuple[int, int]]]:
    """Yield day, month and year. "12/01" is read only where one way round is impossible."""
    for match in re.finditer(r"\b((?:19|20)\d\d)-(\d\d)-(\d\d)\b", text):
        yield int(match[3]), int(match[2]), match[1], match.span()
    for match in re.finditer(r"(?<!\d)(\d{1,2})[月월] ?(\d{1,2})[日号일]", text):
        yield int(match[2]), int(match[1]), None, match.span()
    for match in re.finditer(r"(?<![\d.])(\d{1,2})\.(\d{1,2})\.((?:19|20)\d\d)?(?!\d)", text):
        yield int(match[1]), int(match[2]), match[3], match.span()
    for match in re.finditer(r"\b(\d{1,2})/(\d{1,2})/((?:19|20)\d\d)\b", text):
        month, day = sorted([int(match[1]), int(match[2])])
        if day > len(MONTHS) or day == month:
            yield day, month, match[3], match.span()


@cache
def _vocabularies() -> list[dict[str, Any]]:
    from dateparser.languages.loader import default_loader  # slow to import

    return [default_loader.get_locale(language).info for language in LANGUAGES]


@cache
def _phrases() -> tuple[re.Pattern[str], dict[str, re.Match[str]]]:
    steps = {
        _plain(phrase): step
        for words in reversed(_vocabularies())
        for meaning, phrases in words["relative-type"].items()
        if (step := _STEP.fullmatch(meaning))
        for phrase in phrases
        if phrase not in _AMBIGUOUS
    }
    return re.compile(_any_of(steps), re.IGNORECASE), steps


@cache
def _counts() -> list[tuple[re.Pattern[str], re.Match[str], dict[str, str]]]:
    counts = []
    for words in _vocabularies():
        spelt = (each.items() for each in words.get("simplifications", ()))
        numbers = {
            word: digits for each in spelt for word, digits in each if word.isalpha() and digits.isdigit()
        }
        number = "|".join([r"\d{1,2}", *numbers])
        for meaning, patterns in words["relative-type-regex"].items():
            for pattern in patterns if (step := _STEP.fullmatch(meaning)) else ():
                before, _count, after = re.split(r"(\(.*?\))", pattern, maxsplit=1)
                if step and len(re.sub(r"\\s|\W", "", after)) > 1:  # not "in 5 m"
                    whole = f"{_BEFORE}{before}({number}){after}{_AFTER}"
                    counts.append((re.compile(whole, re.IGNORECASE), step, numbers))
    return counts


@cache
def _names(english: tuple[str, ...], *, shortest: int) -> tuple[str, dict[str, int]]:
    """Return a pattern for the weekdays or the months, without abbreviations, and the number of each name."""
    numbers = {
        _plain(name): number
        for words in reversed(_vocabularies())
        for number, meaning in enumerate(english)
        for name in words[meaning]
        if name not in _AMBIGUOUS
        if len(name) >= shortest or (len(name) > 1 and re.search(f"[{UNSPACED}]", name))
    }
    return _any_of(numbers), numbers


def _any_of(words: dict[str, Any]) -> str:
    longest_first = sorted(words, key=len, reverse=True)
    listed = "|".join(re.escape(each).replace("'", "['’]") for each in longest_first)
    return f"{_BEFORE}(?:{listed}){_AFTER}"


def _plain(words: str) -> str:
    """Fold as the patterns do when they ignore case: an i is one with or without its dot."""
    return (
        words.lower()
        .replace("\u0307", "")
        .replace("ı", "i")
        .replace("ſ", "s")
        .replace("’", "'")
        .replace("ʼ", "'")
    )
