"""What has one value at a time: a name, an age, a home, an employer, a favourite of each kind."""

import re
from collections.abc import Iterator

from memories.conflicts.detection.attributes import occupations, places
from memories.conflicts.detection.attributes.patterns import PATTERNS, ROLE
from memories.conflicts.detection.quantities import Values
from memories.conflicts.detection.words import FUNCTION_WORDS, listed

_PLACES = ("home", "birthplace", "origin", "childhood")
_NEED_A_NAME = ("name", "nickname", "employer", "bank", "spouse", "school")
_SAME = {"drive": "car", "cycle": "bike", "walk": "foot", "unmarried": "single", "with": "together"}
_SAME |= dict.fromkeys(("wife", "husband", "spouse"), "married")
_SAME |= dict.fromkeys(("friend", "relationship"), "dating")
_AGREEING = [
    listed(values)
    for values in (
        "single divorced widowed",
        "dating engaged divorced widowed",
        "dating married",
        "unemployed retired",
        "christian catholic",
        "christian protestant",
        "atheist agnostic jewish",
        "flat condo",
    )
]
_NOT_VALUES = FUNCTION_WORDS - {"with", "she", "he", "they"} | listed(
    "time standard school university college inc ltd gmbh corp company"
)
_NOT_NAMES = listed("night home weekend morning evening day hour myself herself himself after before")


def personal_attributes(text: str, capitalised: frozenset[str]) -> Values:
    # Reversed, so that the first pattern to give an attribute wins.
    return dict(reversed(list(_found(text, capitalised))))


def _found(text: str, capitalised: frozenset[str]) -> Iterator[tuple[str, frozenset[str]]]:
    for key, pattern in PATTERNS:
        if found := pattern.match(text):
            value = found[found.lastindex or 0]
            words = frozenset(_SAME.get(word, word) for word in value.split()) - _NOT_VALUES
            # Someone who writes no capitals at all gives us no way to tell names from other words.
            named = bool(words & capitalised or (not capitalised and len(words) == 1 and words - _NOT_NAMES))
            if key in _PLACES:
                if place := places.known_place(value) or (named and not re.search(r"\d", value) and value):
                    yield key, frozenset([place])
            elif (
                key in ("job", "employer")
                and (role := ROLE.match(text))
                and not occupations.is_title(role[1])
            ):
                continue  # "is a regular at Starbucks"
            elif words and (named or key not in _NEED_A_NAME):
                yield key, words


def exclude_each_other(key: str, one: frozenset[str], other: frozenset[str]) -> bool:
    if key in _PLACES:
        return places.are_apart(min(one), min(other))
    if key == "job":
        return not occupations.can_be_one_job(one, other)
    if any(one | other <= values for values in _AGREEING):
        return False
    return not (one <= other or other <= one)
