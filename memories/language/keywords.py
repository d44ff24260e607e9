"""The terms by which wordings are compared. Stored fingerprints hold their hashes, so they are fixed."""

import re
import threading
import unicodedata

import Stemmer

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: words there are not set apart by spaces, or carry suffixes.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUNS = re.compile(f"([{UNSPACED}]+)|((?:[^\\W_{UNSPACED}]|[\u0900-\u0dff])+)")
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")

STOP_WORDS = frozenset(
    """
    a about after all also am an and any are as at be been before being both but by can could d did do does
    doing don for from had has have having he her here hers him his how i if in into is it its just ll m me
    more most my no nor not of off on once only or other our out over own re s same she should so some such t
    than that the their them then there these they this those through to too up us ve very was we were what
    when where which while who whom whose why will with would you your
    """.split()  # noqa: SIM905
)

_local = threading.local()  # a stemmer must not be shared between threads


def fold(text: str) -> str:
    """Drop the differences that a searcher does not type: case, width and Latin accents."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", decomposed))


def terms(text: str, *, query: bool = False) -> list[str]:
    """Return stemmed words, and pairs of characters for unspaced scripts."""
    words, pieces = [], []
    for unspaced, word in _RUNS.findall(fold(text)):
        if word and word not in STOP_WORDS:
            words.append(word)
        pieces += [unspaced[start : start + 2] for start in range(len(unspaced) - 1)]
        if not query or len(unspaced) == 1:
            pieces += unspaced
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")
    return [*_local.stemmer.stemWords(words), *pieces]


def is_mostly_latin(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return 2 * sum(character < "\u0250" for character in letters) >= len(letters)
