"""Two statements that say the same. Similarity can only confirm what the words already suggest."""

import re

from memories.conflicts.detection import frames
from memories.conflicts.detection.statements import Statement
from memories.conflicts.detection.words import content, stem, stems

_LIKING = stems("like prefer favourite preferred want")
_EMPTY = stems("happen occur held scheduled done we team music")
_CLOSE = 0.85
_DIRECTED = re.compile(r"\b(?:to|from|by|for|over|than|into|before|after)\b")


def say_the_same(a: Statement, b: Statement, similarity: float | None) -> bool:
    if not a.subject.may_be(b.subject) or (a.negated, a.holds_now) != (b.negated, b.holds_now):
        return False
    if a.attributes and a.attributes == b.attributes and _is_bare(a) and _is_bare(b):
        return True
    if (a.quantities, a.sides) != (b.quantities, b.sides) or _swaps_roles(a, b):
        return False
    one, other = _meaning(a, b), _meaning(b, a)
    if one == other:
        return bool(one or a.sides) and _modality(a) == _modality(b)
    if (similarity or 0) < _CLOSE or _modality(a) != _modality(b):
        return False
    return frames.frame(a, b) == frames.frame(b, a) and len(one & other) >= 2 and a.verb == b.verb


def _is_bare(statement: Statement) -> bool:
    """Whether the statement says nothing beyond its attributes."""
    said = " ".join(
        [*statement.attributes, *(word for value in statement.attributes.values() for word in value)]
    )
    rest = set(statement.terms) - set(content(said)) - set(said.split()) - stems("year old")
    return len(rest) <= 1


def _meaning(statement: Statement, other: Statement) -> frozenset[str]:
    terms = (frames.terms(statement, other) - set(statement.terms) | set(statement.frame)) - _EMPTY
    if terms & frames.SETTINGS:
        return terms - _LIKING - stems("use keep give")
    liking = _LIKING - {"want"}
    return frozenset("like" if term in liking else "have" if term == stem("own") else term for term in terms)


def _modality(statement: Statement) -> set[str]:
    return {"can", "or"}.intersection(statement.text.split())


def _swaps_roles(a: Statement, b: Statement) -> bool:
    """ "EUR to USD" and "USD to EUR" have the same words, and so have "sent to Ann" and "sent by Ann"."""
    one, other = a.text.split(), b.text.split()
    if one != other and sorted(one) == sorted(other) and "and" not in one and "favourite" not in one:
        return True
    directions = _DIRECTED.findall(a.text), _DIRECTED.findall(b.text)
    return all(directions) and directions[0] != directions[1]
