"""One statement denies what the other says, or something that includes it."""

import re

from memories.conflicts.detection import frames
from memories.conflicts.detection.implications import kinds_of
from memories.conflicts.detection.statements import Statement
from memories.conflicts.detection.words import CONDITIONS, PREPOSITIONS, content, stems

_WISHES = stems("like prefer want use include add give send show")
# What is denied, and the other verbs that go against it.
_AGAINST = {
    "like": stems("prefer want"),
    "want": stems("prefer"),
    "use": stems("prefer"),
    "eat": stems("like prefer order drink"),
    "drink": stems("like prefer have"),
}
_HABITS = ("smoke", "drive", "cook", "swim", "exercise", "travel", "cycle")
# "Jazz music" is jazz, but "coffee cake" is not coffee.
_KIND_NOUNS = stems("music food film dish meal colour game fluently well daily named called weekly")
_PORTION = re.compile(r"\b(?:a |\d+ )?(?:glass|cup|pint|bottle|slice|bowl|plate) of ")
_PHRASE_END = re.compile(
    rf" (?:{'|'.join(sorted(PREPOSITIONS | CONDITIONS))}|before|after|every|each|a(?= (?:day|week))"
    r"|named|called|that) "
)
_PREDICATE = re.compile(r"(?<!not) (?:is|can|must) ")
_LIST = re.compile(r" (?:, and|, or|and|or|,) ")


def denies(denial: Statement, other: Statement) -> bool:
    if not denial.negated or other.negated or not other.holds_now:
        return False
    if not denial.holds_now and not denial.text.startswith("have not"):
        return False
    denied, said = frames.terms(denial, other), frames.terms(other, denial)
    if not denied or _is_exception(other, denial):
        return False
    if denied == said:
        return True
    if not (denial.subject.personal and other.subject.personal) or denial.verb in ("is", "can", "must"):
        return denied <= said and _same_topic(denial, other) and not frames.restrictions(other) >= denied
    return _verbs_clash(denial, other) and _objects_meet(denial, other)


def _is_exception(statement: Statement, denial: Statement) -> bool:
    words = set(statement.text.split()) - set(denial.text.split())
    return bool(words & (CONDITIONS | {"only", "without"}))


def _same_topic(denial: Statement, other: Statement) -> bool:
    if denial.subject.personal != other.subject.personal and frames.SETTINGS.intersection(denial.terms):
        return True
    topics = [
        content(_PREDICATE.split(each.text)[0])[-1:]
        for each in (denial, other)
        if _PREDICATE.search(each.text)
    ]
    if len(set(topics)) > 1:
        return False  # "the API" and "the API docs"
    return denial.terms[:1] == other.terms[:1] and denial.terms[-1] in _ends(other)


def _ends(statement: Statement) -> set[str]:
    """The last word of each phrase."""
    phrases = (content(part) for piece in _LIST.split(statement.text) for part in _PHRASE_END.split(piece))
    return {term for phrase in phrases for term in _head(phrase)}


def _head(phrase: tuple[str, ...]) -> tuple[str, ...]:
    return phrase[-2:] if phrase and phrase[-1] in _KIND_NOUNS else phrase[-1:]


def _verbs_clash(denial: Statement, other: Statement) -> bool:
    if not denial.terms or not other.terms:
        return False
    denied, said = denial.terms[0], other.terms[0]
    if denied == said or said in _AGAINST.get(denied, ()):
        return True
    return {denied, said} <= _WISHES and bool(frames.SETTINGS.intersection(denial.terms))


def _objects_meet(denial: Statement, other: Statement) -> bool:
    if len(denial.terms) == 1:
        return denial.terms[0] == other.terms[0] and denial.verb in _HABITS
    said = frozenset(other.terms)
    things = [content(part) for part in _LIST.split(_first_phrase(other))]
    heads = {kind for thing in things for term in _head(thing) for kind in kinds_of(term, said)}
    for part in _LIST.split(denial.text):
        denied = tuple(term for term in content(part) if term != denial.terms[0])
        needed = set(denied) - _KIND_NOUNS - {"answer"} or set(denied)
        narrowed = bool(_PHRASE_END.search(part))
        if needed and needed <= said | heads and (narrowed or needed & heads):
            return True
    return False


def _first_phrase(statement: Statement) -> str:
    return _PHRASE_END.split(_PORTION.sub("", statement.text))[0]
