"""The words and dates of a text, in all the forms under which keyword search finds them.

A short note does not show its language, so a word is stemmed in every language of its script.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache

import Stemmer
from icu4py.breakers import WordBreaker

from memories.language.days import MONTHS
from memories.language.keywords import STOP_WORDS, UNSPACED
from memories.language.sentences import readable

Forms = tuple[str, ...]  # of one word; two words match if they share one

_STEMMERS = {
    "LATIN": """basque catalan czech danish dutch english esperanto estonian finnish french german hungarian
        indonesian irish italian lithuanian norwegian polish portuguese romanian serbian sesotho spanish
        swedish turkish""",
    "CYRILLIC": "russian serbian",
    "GREEK": "greek",
    "ARABIC": "arabic persian",
    "ARMENIAN": "armenian",
    "DEVANAGARI": "hindi nepali",
    "HEBREW": "yiddish",
    "TAMIL": "tamil",
}
_SHORTEST_STEM, _LONGEST_WORD = 3, 40
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f"  # accents, and the vowel points of Hebrew and Arabic
_RUNS = re.compile(f"([{UNSPACED}]+)|((?:[^\\W_{UNSPACED}]|[{_MARKS}\u0900-\u0963\u0966-\u0dff])+)")
_UNTYPED = re.compile(f"[{_MARKS}]")
_STROKES = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ENGLISH = re.compile(r"\b(?:the|and|with|his|their|from|that|what|does|are|you|user)\b|^is\b")

_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:{_DAY} (?:of )?)?({'|'.join(MONTHS)})\b(?: {_DAY}\b)?|\b((?:19|20)\d\d)\b", re.IGNORECASE
)


class _Stemmers(threading.local):
    """A stemmer must not be shared between threads."""

    def __init__(self) -> None:
        self.by_name = {
            name: Stemmer.Stemmer(name, 0) for names in _STEMMERS.values() for name in names.split()
        }


_stemmers = _Stemmers()


def fold(text: str) -> str:
    """Drop the differences that a searcher does not type: case, width and accents."""
    bare = _UNTYPED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_STROKES)


def words(text: str, *, query: bool = False) -> list[Forms]:
    """In scripts without spaces, characters and their pairs stand in for words."""
    text = unicodedata.normalize("NFKC", text).lower()
    is_english = _ENGLISH.search(text) is not None
    found: list[Forms] = []
    for unspaced, word in _RUNS.findall(text):
        if unspaced:
            found += [
                (piece,) for piece in (_asked_for(unspaced) if query else [*_pairs(unspaced), *unspaced])
            ]
        elif word not in STOP_WORDS:
            found.append(_forms(word, is_english))
    return found


def words_and_dates(text: str, *, query: bool = False) -> list[Forms]:
    """A date counts once, as a date, and not again as words."""
    dates, undated, position = [], [], 0
    for match in _DATE.finditer(text):
        day, month, year = match[1] or match[3], (match[2] or "").lower(), match[4]
        if month == "may" and not day and (match.start() == 0 or match[2] != "May"):
            continue  # "May I ask?", "it may rain"
        dates += [f"@{year or month}", *([f"@{int(day)}{month}"] if day else [])]
        undated.append(text[position : match.start()])
        position = match.end()
    return [*words(" ".join([*undated, text[position:]]), query=query), *((each,) for each in dates)]


def date_terms(moment: datetime) -> list[Forms]:
    """Return the terms by which a question about a date finds what was true then. No word looks like one."""
    month = MONTHS[moment.month - 1]
    return [(f"@{moment.year}",), (f"@{month}",), (f"@{moment.day}{month}",)]


@lru_cache(maxsize=20_000)
def _forms(word: str, is_english: bool) -> Forms:
    script = unicodedata.name(word[0], "").partition(" ")[0]
    names = [] if is_english and word.isascii() else _STEMMERS.get(script, "").split()
    stems = (
        {_stemmers.by_name[name].stemWord(word) for name in names} if len(word) <= _LONGEST_WORD else set()
    )
    # Marked, so that "care" read as Italian does not find an English "car".
    others = {f"~{fold(each)}" for each in stems if len(each) >= _SHORTEST_STEM}
    return (_stemmers.by_name["english"].stemWord(fold(word)), *others)


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _asked_for(run: str) -> Iterator[str]:
    """ICU's dictionaries find the words, so that a word of one character is not lost among pairs."""
    for word in WordBreaker(readable(run), "und"):
        yield from _pairs(word) or [word]
