"""Applies "Sorry, I mean Milan" to "I live in Rome"."""

import re

from memories.language import days, encoder
from memories.language.features import unit_rows

# A number, or a run of capitalised words that does not open the sentence.
_CAPITALISED = r"[A-ZÀ-ÞĀ-ŽΑ-ΩА-Я][\w'’-]*\w"
_VALUE = re.compile(rf"\b\d[\w:]*(?:[.,]\d+)*|(?<=[ *])(?!I['’]){_CAPITALISED}(?: {_CAPITALISED})*")


def values(sentence: str) -> list[str]:
    return [each for each in _VALUE.findall(sentence) if not each[0].islower()]


def _sort(value: str) -> str:
    return "number" if value[0].isdigit() else "day" if days.is_name(value) else "name"


def names_its_target(said: str, correction: str) -> bool:
    """Whether the correction repeats the wrong value, as "Milan, not Rome" does."""
    return not set(values(said)).isdisjoint(values(correction))


def applied(said: str, correction: str) -> str | None:
    """Return the sentence with the new value, or None unless it is plain which one that replaces."""
    old, given = values(said), values(correction)
    new = [each for each in given if each not in old]
    if not new and given and (first := re.match(_CAPITALISED, correction)):
        new = [first[0]]  # "Milan, not Rome"
    if len(new) != 1:
        return None
    same_sort = [each for each in old if _sort(each) == _sort(new[0])]
    wrong = [each for each in same_sort if each in given] or same_sort
    if not wrong:
        return None
    *theirs, ours = (unit_rows(each.vector) for each in encoder.read([*wrong, *new], "conversations"))
    nearness = sorted((float(vector @ ours), value) for vector, value in zip(theirs, wrong, strict=True))
    is_plain = len(nearness) == 1 or nearness[-1][0] > nearness[-2][0] + 0.1
    if not is_plain:
        return None
    return re.sub(rf"\b{re.escape(nearness[-1][1])}\b", lambda _match: new[0], said, count=1)
