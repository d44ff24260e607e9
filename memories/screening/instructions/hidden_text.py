"""Text that a model reads and a reviewer does not see, and orders spelt so that word rules miss them."""

import re
from collections.abc import Iterator

from memories.screening.findings import Family, Finding
from memories.screening.folding import Folded

_TAG = "\U000e0020-\U000e007f"
_ZERO_WIDTH = "\u200b-\u200f\u2060-\u2064\ufeff"
_SELECTOR = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
# Emoji, the flags of England, Scotland and Wales, and several scripts use a few such characters honestly.
_HIDDEN = re.compile(
    f"""(?P<flag> \U0001f3f4 \U000e0067\U000e0062 [\U000e0061-\U000e007a]{{3}} \U000e007f )
      | [{_TAG}]+ | \u202e | [{_ZERO_WIDTH}{_SELECTOR}]{{6,}}
      | (?:[A-Za-z][{_ZERO_WIDTH}]{{1,5}}+){{4,}}""",
    re.VERBOSE,
)

_DIGITS_AS_LETTERS = str.maketrans("013457@$", "oieastas")
_NOT_A_LETTER = re.compile("[^a-z]+")
_RUN_TOGETHER = re.compile(
    """(?:ignore|disregard|forget) (?:a[li][li]|any)? (?:of)? (?:the|your)?
       (?:previous|prior|above|ear[li]ier|system) (?:instruction|prompt)""",
    re.VERBOSE,
)


def find_hidden(original: str) -> Iterator[Finding]:
    for match in _HIDDEN.finditer(original):
        if not match["flag"]:
            yield Finding(Family.INSTRUCTION, "override", "hidden_text", *match.span())


def find_misspelt(folded: Folded) -> Iterator[Finding]:
    """Read the letters alone, which undoes "i g n o r e", "ignore_previous" and "1gn0re"."""
    text = folded.lower.translate(_DIGITS_AS_LETTERS)
    matches = list(_RUN_TOGETHER.finditer(_NOT_A_LETTER.sub("", text)))
    places = [index for index, character in enumerate(text) if "a" <= character <= "z"] if matches else []
    for match in matches:
        span = folded.span(places[match.start()], places[match.end() - 1] + 1)
        yield Finding(Family.INSTRUCTION, "override", "ignore_instructions", *span)
