"""The days that a text names: "yesterday", "nächste Woche", "on Friday", "le 14 juin".

The words are dateparser's. Its own search is not used, since it takes "may", "we" and "at 9" for dates.
"""

import re
from calendar import monthrange
from collections.abc import Iterator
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
    found = found or list(_weekdays(text, today, past))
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
            count = int(numbers.get(match[1].casefold(), match[1]))
            yield _period(step["unit"], count, bool(step["ahead"]), today, match.span())


def _weekdays(text: str, today: date, past: bool) -> Iterator[Period]:
    pattern, numbers = _names(tuple(_WEEKDAYS), shortest=5)
    for match in re.finditer(pattern, text, re.IGNORECASE):
        direction = -1 if past else 1
        distance = direction * (numbers[_plain(match[0])] - today.weekday()) % 7 or 7
        day = today + timedelta(direction * distance)
        yield Period(day, day, match.span())


def _dates(text: str, today: date, past: bool) -> Iterator[Period]:
    month, numbers = _names(tuple(MONTHS), shortest=3)
    day, year = r"(?<![\d:])(\d{1,2})(?![\d:])(?:st|nd|rd|th|er|\.)?", r"(?:,? (?:de )?((?:19|20)\d\d)\b)?"
    forms = rf"(?:{day} (?:of |de )?({month})|({month})(?: the)? ?{day}){year}"
    for match in re.finditer(forms, text, re.IGNORECASE):
        number, name = int(match[1] or match[4]), _plain(match[2] or match[3])
        years = [int(match[5])] if match[5] else [today.year, today.year + (-1 if past else 1)]
        valid = [each for each in years if 1 <= number <= monthrange(each, numbers[name] + 1)[1]]
        for each in (date(each, numbers[name] + 1, number) for each in valid):
            if match[5] or (each <= today if past else each >= today):
                yield Period(each, each, match.span())
                break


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
    return words.lower().replace("’", "'").replace("ʼ", "'")
