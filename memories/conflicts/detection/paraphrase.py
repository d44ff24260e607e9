"""Two statements that say the same. Similarity can only confirm what the words already suggest."""

import re

from memories.conflicts.detection import frames
from memories.conflicts.detection.quantities import Values
from memories.conflicts.detection.statements import Statement
from memories.conflicts.detection.words import content, stem, stems

_LIKING = stems("like prefer favourite preferred want")
_EMPTY = stems("happen occur held scheduled system unit done we team music")
_ATTRIBUTE_WORDS = stems("live moved work year old aged go called preferred follow born")
_CLOSE = 0.85
_DIRECTED = re.compile(r"\b(?:to|from|by|for|over|than|into|before|after)\b")


def say_the_same(a: Statement, b: Statement, similarity: float | None) -> bool:
    if not a.subject.may_be(b.subject) or (a.negated, a.holds_now) != (b.negated, b.holds_now):
        return False
    if _facts(a) and _facts(a) == _facts(b) and _is_bare(a) and _is_bare(b):
        return True
    if (a.quantities, a.sides) != (b.quantities, b.sides) or _swaps_roles(a, b):
        return False
    one, other = _meaning(a, b), _meaning(b, a)
    if one == other:
        return bool(one or a.sides) and _modality(a) == _modality(b)
    if (similarity or 0) < _CLOSE or _modality(a) != _modality(b):
        return False
    return frames.frame(a, b) == frames.frame(b, a) and len(one & other) >= 2 and a.verb == b.verb


def _facts(statement: Statement) -> Values:
    # Employment only follows from the others: "works full-time" and "works part-time" both have it.
    return {key: value for key, value in statement.attributes.items() if key != "employment"}


def _is_bare(statement: Statement) -> bool:
    """Whether the statement says nothing beyond its attributes."""
    facts = _facts(statement)
    said = " ".join([*facts, *(word for value in facts.values() for word in value)])
    spouse = stems("wife husband") if "spouse" in facts else ()
    return set(statement.terms) <= {*content(said), *_ATTRIBUTE_WORDS, *spouse}


def _meaning(statement: Statement, other: Statement) -> frozenset[str]:
    terms = (frames.terms(statement, other) - set(statement.terms) | set(statement.frame)) - _EMPTY
    if frames.SETTINGS.intersection(statement.terms + other.terms):
        return terms - _LIKING - stems("use keep give")
    liking = _LIKING - {"want"}
    return frozenset("like" if term in liking else "have" if term == stem("own") else term for term in terms)


def _modality(statement: Statement) -> set[str]:
    return {"can", "or"}.intersection(statement.text.split())


def _swaps_roles(a: Statement, b: Statement) -> bool:
    """The same words can say different things: "EUR to USD" and "USD to EUR", "to Ann" and "by Ann"."""
    one, other = a.text.split(), b.text.split()
    if one != other and sorted(one) == sorted(other) and "and" not in one and "favourite" not in one:
        return True
    directions = _DIRECTED.findall(a.text), _DIRECTED.findall(b.text)
    return all(directions) and directions[0] != directions[1]
