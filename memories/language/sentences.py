"""Cuts text into sentences, and into the windows that a model reads one at a time."""

import re
from collections.abc import Iterator

from icu4py.breakers import SentenceBreaker

from memories.language.keywords import UNSPACED

Span = tuple[int, int]

WINDOW = 240  # characters; the encoder was trained on single sentences
_MOST_PASSAGES = 128
# Unicode's rules also break after "Dr." and "3.", and inside "Soleil!2024".
_UNFINISHED = re.compile(r"(?:\b(?:[A-Z][a-z]{0,2}|\d{1,2})\. +|[!?.])\Z")
_WORDS = re.compile(rf"\S\s+\S|[{UNSPACED}]{{4}}")
_PIECE = re.compile(rf"\S(?:.{{0,{WINDOW - 2}}}\S(?!\S)|.{{0,{WINDOW - 1}}})", re.DOTALL)


def spans(text: str) -> Iterator[Span]:
    """Yield where each sentence starts and ends, without the white space around it."""
    start = 0
    for piece_start, end in SentenceBreaker(readable(text), "und").segments():
        if end < len(text) and _UNFINISHED.search(text, max(piece_start, end - 20), end):
            continue
        if sentence := text[start:end].strip():
            start = text.index(sentence, start)
            yield start, start + len(sentence)
        start = end


def split(text: str) -> list[str]:
    return [text[start:end] for start, end in spans(text)]


def windows(text: str) -> list[Span]:
    """Return the sentences, with the long ones cut between words."""
    return [piece.span() for start, end in spans(text) for piece in _PIECE.finditer(text, start, end)]


def passages(text: str) -> list[str]:
    """Return what is embedded of a text: all of a short one, or else each window."""
    if len(text.strip()) <= WINDOW:
        return [readable(text.strip())]
    cut = windows(text)
    if len(cut) > _MOST_PASSAGES:
        cut = [piece.span() for piece in _PIECE.finditer(text)]
    return [readable(text[start:end]) for start, end in cut]


def is_prose(text: str) -> bool:
    """Whether it has several words, unlike a tag, an id or a link."""
    return _WORDS.search(text) is not None


def readable(text: str) -> str:
    """Replace each half of a surrogate pair, which JSON can carry and C libraries refuse."""
    return text.encode(errors="replace").decode()
