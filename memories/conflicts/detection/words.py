"""Turns text into base forms, one space apart: "She doesn't like cats" is "she do not like cat".

Every pattern in this package is written in base forms, and every word list is put through them.
"""

import re
import threading

import Stemmer

from memories.language.keywords import fold

_TOKEN = re.compile(
    r"""[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64}){1,4} | \d+(?:[.,:/]\d+)*(?:st\b|nd\b|rd\b|th\b)?
    | 's\b | [^\W\d_]+(?:\+\+|\#)? | [$€£¥%,<>]""",
    re.VERBOSE,
)
_CONTRACTIONS = [
    (re.compile(pattern, re.IGNORECASE), full)
    for pattern, full in (
        (r"[’‘`]", "'"),
        (r"\b(\d)'(\d\d?)\b", r"\1.\2 feet"),
        (r"\bcan'?t\b|\bcannot\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b|(?:(?<=\bdo)|(?<=\bdoes)|(?<=\bis))nt\b", " not"),
        (r"'m\b|'re\b|(?:(?<=\bhe)|(?<=\bshe)|(?<=\bit))'s\b", " is"),
        (r"'ve\b", " have"),
        (r"'d\b", " would"),
        (r"'ll\b", " will"),
        (r"\b([ap])\.m\b\.?", r"\1m"),
        (r"(?<=\d)\s?am\b", " ante"),  # or it would be read as the verb
    )
]
_IRREGULAR = {
    "am": "is",
    "are": "is",
    "has": "have",
    "does": "do",
    "goes": "go",
    "an": "a",
    "children": "child",
    "movies": "movie",
    "cookies": "cookie",
    "emojis": "emoji",
}
_NOT_PLURAL = re.compile(r".{0,3}|.*(?:ss|us|is|[^s])|always|sometimes|perhaps|news|.*@.*")

_local = threading.local()  # a stemmer must not be shared between threads


def tokens(text: str) -> list[str]:
    for pattern, full in _CONTRACTIONS:
        text = pattern.sub(full, text)
    return _TOKEN.findall(text)


def base(token: str) -> str:
    word = token.lower() if token.isascii() else fold(token)
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if _NOT_PLURAL.fullmatch(word):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes", "toes")) else word[:-1]


def phrase(text: str) -> str:
    return " ".join(base(word) for word in text.split())


def listed(entries: str) -> frozenset[str]:
    """A list parted by white space. An underscore joins the words of one entry."""
    return frozenset(phrase(entry.replace("_", " ")) for entry in entries.split())


def rows(table: str) -> list[str]:
    """The lines of a table. A line that starts with "..." carries on the line above."""
    return [line.strip() for line in re.sub(r"\n\s*\.\.\.", " ", table).strip().splitlines()]


def stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")
    return str(_local.stemmer.stemWord(word))


def stems(entries: str) -> frozenset[str]:
    return frozenset(map(stem, listed(entries)))


PREPOSITIONS = listed("about as at by during for from in into of on over per than to with within")
CONDITIONS = listed("if when whenever while unless except until")
FUNCTION_WORDS = PREPOSITIONS | listed(
    """
    , 's a all and any be been being can do each every he her him his i is it its me must my not or our she
    should some that the their them there these they this those user we which who you your
    """
)


def content(text: str) -> tuple[str, ...]:
    """The stems of the words that carry meaning, in order."""
    return tuple(stem(word) for word in text.split() if word not in FUNCTION_WORDS)
