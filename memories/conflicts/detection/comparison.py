"""Runs the rules on two memories."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import product

from memories.conflicts.detection.changes import changed_value, single_value_differs
from memories.conflicts.detection.claims import Claim, analyse
from memories.conflicts.detection.negation import denies
from memories.conflicts.detection.paraphrase import say_the_same
from memories.conflicts.detection.statements import Statement


class Relation(StrEnum):
    CONTRADICTION = "contradiction"
    PARAPHRASE = "paraphrase"


@dataclass(frozen=True)
class Judgement:
    relation: Relation
    rule: str  # a fixed token, never text from the memories


def compare(a: str | Claim, b: str | Claim, similarity: float | None) -> Judgement | None:
    """Judge two memories of one person or team. The order does not matter.

    `similarity` is the cosine of their embeddings, or None without a model.
    """
    one, other = (analyse(each) if isinstance(each, str) else each for each in (a, b))
    if _repeat_each_other(one, other, similarity):
        return Judgement(Relation.PARAPHRASE, "same_meaning")
    pairs = product(one.statements + one.implied, other.statements + other.implied)
    rules = {rule for first, second in pairs if (rule := _contradiction(first, second, similarity))}
    # The last by name, so that the order of the memories cannot change which rule is named.
    return Judgement(Relation.CONTRADICTION, max(rules)) if rules else None


def _repeat_each_other(one: Claim, other: Claim, similarity: float | None) -> bool:
    if one.digest and one.digest == other.digest:
        return True
    return (
        bool(one.complete and other.complete and one.statements and other.statements)
        and all(any(say_the_same(a, b, similarity) for b in other.statements) for a in one.statements)
        and all(any(say_the_same(a, b, similarity) for a in one.statements) for b in other.statements)
    )


def _contradiction(a: Statement, b: Statement, similarity: float | None) -> str | None:
    if not a.subject.may_be(b.subject):
        return None
    if single_value_differs(a, b):
        return "single_valued"
    if denies(a, b) or denies(b, a):
        return "negation"
    return changed_value(a, b, similarity)
