"""Attributes that the sentence itself names: "the default branch is main", "outages go to Priya"."""

import re

from memories.conflicts.detection.quantities import Values
from memories.conflicts.detection.words import FUNCTION_WORDS, listed

_MARKERS = listed("favourite preferred main default native current")
_SINGLE = listed("name surname nickname email timezone address number size type title religion username id")
_MANY = listed(
    "sister brother son daughter cousin hobby interest goal friend skill colleague member customer"
    " client example option child"
)
_COPULA = re.compile(r"(?!(?:1|some) of )(.{1,60}?) is (?:set to )?(.{1,60}?)(?: (?:,|because|since) .*)?")
# A value, as against a remark such as "protected" or "hard to spell".
_PLAIN_VALUE = re.compile(r".*[\d@].*|(?!\w{3,}ed\b|private|public|secret|unknown|wrong)\S+(?: \S+)?")
_ROUTES = (
    re.compile(
        r"(.{1,60} (?:is|be) (?:hosted|tracked|stored|approved|owned|led|managed|maintained|escalated"
        r"|assigned"
        r"|located|held|written|sent|routed|handled|signed|kept|filed) (?:on|in|by|to|at)) (.{1,40})"
    ),
    re.compile(
        r"((?:escalate|send|route|assign|report|forward) .{1,40} to|.{1,40} (?:go to|run on"
        r"|live in)) (.{1,40})"
    ),
)
_TOOL = re.compile(r"(?:we |the team |team )?use (.{1,30}) (?:for|as) (.{1,40})")
_ROLE = re.compile(r"(\S+(?: \S+)?) (?:is (?:the|my|our|her|his|their) |(?=(?:own|lead) the ))(.{1,40})")


def assignments(text: str, capitalised: frozenset[str]) -> Values:
    """`text` is a clause with any leading name still on it."""
    if (found := _ROLE.fullmatch(text)) and not set(found[2].split()) & _MANY:
        is_favourite = found[2].startswith("favourite ")
        if is_favourite or _is_name(found[1], capitalised):
            return _assigned(found[2], found[1])
    if (found := _TOOL.fullmatch(text)) and _is_name(found[1], capitalised):
        return _assigned(f"tool {found[2]}", found[1])
    for route in _ROUTES:
        if (found := route.fullmatch(text)) and _is_name(found[2], capitalised):
            return _assigned(found[1], found[2])
    if found := _COPULA.fullmatch(text):
        key = found[1].split()
        if key[-1] in _MANY and "favourite" not in key:
            return {}
        if "favourite" in key or "preferred" in key or _is_name(found[2], capitalised):
            return _assigned(found[1], found[2])
        if (set(key) & _MARKERS or key[-1] in _SINGLE) and _PLAIN_VALUE.fullmatch(found[2]):
            return _assigned(found[1], found[2])
    return {}


def _is_name(text: str, capitalised: frozenset[str]) -> bool:
    words = [word for word in text.split() if word not in ("a", "the")]
    return bool(words) and all(word in capitalised and word not in FUNCTION_WORDS for word in words)


def _assigned(key: str, value: str) -> Values:
    terms = sorted(set(key.replace("preferred", "favourite").split()) - FUNCTION_WORDS - {"current"})
    words = frozenset(value.split())
    # A single letter can be the whole value, as in a blood type.
    return {" ".join(terms): words - FUNCTION_WORDS - {"time"} or words} if terms else {}
