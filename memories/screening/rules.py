"""How a rule is written and run.

Rules read folded text, in which words are always one character apart. To stay linear in the length of the
text, a pattern that can still fail after a repeat bounds that repeat.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from memories.screening.findings import Family, Finding
from memories.screening.folding import Folded, fold_character

Match = re.Match[str]

# The start of a sentence, a line or a list item.
START = r"(?:^|(?<=[.!?:;*>)\]-]\s)|(?<=[\n\"(\[>]))"
# The end of a clause.
END = r"(?=\s?(?:[.,;:!?)\n]|-\s|$))"


@cache
def one_of(alternatives: str) -> str:
    """A group of alternatives, parted by ", " or by a new line. A space matches any white space.

    A line that starts with "..." carries on the line above.
    """
    joined = re.sub(r"\n\s*\.\.\.", "", alternatives)
    parts = (part.strip() for part in re.split(r", |,?\n", joined))
    return "(?:" + "|".join(part.replace(" ", r"\s") for part in parts if part) + ")"


def words(alternatives: str) -> str:
    """Like `one_of`, for whole words."""
    return rf"\b{one_of(alternatives)}\b"


def gap(most: int) -> str:
    """The space between two words, with up to `most` other words of the same sentence in it."""
    return rf",?\s(?:\S{{1,60}}+(?<![.!?;])\s){{0,{most}}}?"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile on first use, which keeps imports quick. The pattern is folded just as the text is."""
    folded = "".join(c if c.isascii() else fold_character(c) or "" for c in pattern)
    # With ASCII word boundaries, a Latin word is still found inside Chinese or Japanese text.
    return re.compile(folded, re.VERBOSE | re.ASCII)


def has(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text) is not None


def is_all(pattern: str, text: str) -> bool:
    return compiled(pattern).fullmatch(text) is not None


def before(match: Match, reach: int = 40) -> str:
    return match.string[max(0, match.start() - reach) : match.start()].lower()


def after(match: Match, reach: int = 40) -> str:
    return match.string[match.end() : match.end() + reach].lower()


@dataclass(frozen=True)
class Rule:
    """A pattern, and a check on its matches. The finding covers the group `value`, or else the match."""

    type: str
    name: str
    pattern: str
    accept: Callable[[Match], bool] | None = None
    cased: bool = False


def apply(family: Family, rules: Iterable[Rule], folded: Folded) -> Iterator[Finding]:
    for rule in rules:
        pattern = compiled(rule.pattern)
        group = pattern.groupindex.get("value", 0)
        for match in pattern.finditer(folded.text if rule.cased else folded.lower):
            if rule.accept is None or rule.accept(match):
                yield Finding(family, rule.type, rule.name, *folded.span(*match.span(group)))
