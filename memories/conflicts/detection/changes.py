"""Two statements that agree in everything but one value."""

import re

from memories.conflicts.detection.attributes import exclude_each_other
from memories.conflicts.detection.frames import SETTINGS, share_a_frame
from memories.conflicts.detection.quantities import Values
from memories.conflicts.detection.statements import Statement
from memories.conflicts.detection.words import content, stem, stems

# One can like big dogs and small dogs, or speak French and Spanish.
_MANY_OBJECTS = stems(
    "like have own eat drink play speak read watch know learn study teach wear want cook take need"
)
_OFFERS = stems("support offer sell translate serve handle")
_LIMIT = re.compile(r"\b(?:before|after|above|below) \d")
_PREFERENCE = re.compile(r"(?:prefer|like) (.+?) (?:over|to|above|better than) (.+)")


def single_value_differs(a: Statement, b: Statement) -> bool:
    return any(
        exclude_each_other(key, a.attributes[key], b.attributes[key])
        for key in a.attributes.keys() & b.attributes.keys()
    )


def changed_value(a: Statement, b: Statement, similarity: float | None) -> str | None:
    """The rule's name, if exactly one value differs. Two differences usually describe two cases."""
    if a.negated != b.negated or not (a.holds_now and b.holds_now):
        return None
    if a.negated and not (_LIMIT.search(a.text) and a.sides == b.sides):
        return None  # "not on Fridays" and "not on Saturdays" add up, but two limits do not
    if _is_reversed(a, b) or _with_and_without(a, b) or _with_and_without(b, a):
        return "opposites"
    quantities, sides = _differing(a.quantities, b.quantities), _differing(a.sides, b.sides)
    if quantities + sides != 1 or not share_a_frame(a, b, similarity):
        return None
    if sides:
        return "opposites" if _is_one_choice(a, b) else None
    if any(each.text.startswith("have a ") and "number" not in each.quantities for each in (a, b)):
        return None  # "a meeting on Monday" and "a meeting on Thursday" may be two meetings
    says_what = all(each.frame or each.subject.name for each in (a, b))
    return "number" if says_what and "like" not in (a.verb, b.verb) else None


def _differing(one: Values, other: Values) -> int:
    return sum(
        not (one[kind] <= other[kind] or other[kind] <= one[kind]) for kind in one.keys() & other.keys()
    )


def _is_one_choice(a: Statement, b: Statement) -> bool:
    if SETTINGS.intersection(a.frame + b.frame):
        return True
    return _MANY_OBJECTS.isdisjoint(
        stem(each.text.partition(" ")[0]) for each in (a, b)
    ) and _OFFERS.isdisjoint(a.frame + b.frame)


def _is_reversed(a: Statement, b: Statement) -> bool:
    one, other = _PREFERENCE.fullmatch(a.text), _PREFERENCE.fullmatch(b.text)
    if not one or not other or one[1] == other[1]:
        return False
    return (content(one[1]), content(one[2])) == (content(other[2]), content(other[1]))


def _with_and_without(a: Statement, b: Statement) -> bool:
    return (
        " without " in a.text and content(a.text.replace(" without ", " ")) == b.terms and " with " in b.text
    )
