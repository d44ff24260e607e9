"""Cuts text into sentences, and into the windows that a model reads one at a time."""

import re
from collections.abc import Iterator

import chardet
import sentencex

from memories.language.keywords import UNSPACED

Span = tuple[int, int]

WINDOW = 240  # characters; the encoder was trained on single sentences
_MOST_PASSAGES = 128
_LINE = re.compile(r"\S[^\n\r\u2028\u2029]*")
_INNER_STOP = re.compile(r"\.\s+\S")
_WORDS = re.compile(rf"\S\s+\S|[{UNSPACED}]{{4}}")
_PIECE = re.compile(rf"\S(?:.{{0,{WINDOW - 2}}}\S(?!\S)|.{{0,{WINDOW - 1}}})", re.DOTALL)


def spans(text: str) -> Iterator[Span]:
    """Yield where each sentence starts and ends, without the white space around it."""
    text = readable(text)
    # Abbreviations differ by language. A wrong guess costs little, so chardet's will do.
    language = chardet.detect(text[:500].encode())["language"] if _INNER_STOP.search(text) else None
    for line in _LINE.finditer(text):
        start = end = line.start()
        for piece in filter(None, map(str.strip, sentencex.segment(language or "en", line[0]))):
            at = text.index(piece, end)
            if end > start and not _goes_on(text[start:end], text[end : at + 1]):
                yield start, end
                start = at
            end = at + len(piece)
        if end > start:
            yield start, end


def _goes_on(sentence: str, following: str) -> bool:
    """No list has every abbreviation, and "Soleil!2024" is one word."""
    if len(following) == 1:
        return sentence[-1] in "!?."
    is_capitalised = not sentence.islower() or sentence.endswith("approx.")
    return sentence[-1] == "." and (following[-1].isdigit() or (is_capitalised and following[-1].islower()))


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
