"""How likely one note is to have replaced another, in any language. `training/pairs.py` fits the weights.

An update and what it replaces are seldom alike ("Lives in Manchester", "Moved to Leeds"), so similarity alone
says little. The judge weighs what each note is by itself, whether both concern one topic, and their words.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from memories.conflicts.detection.claims import Claim, analyse
from memories.conflicts.detection.comparison import Relation, compare
from memories.language import classifiers, encoder, search_terms, sentences
from memories.language.features import Floats, unit_rows
from memories.language.keywords import STOP_WORDS
from memories.language.search_terms import Forms

# The first labels of a note's classifiers. Then comes "several", and then one for each common attribute.
KINDS = "update", "announcement", "compatible", "someone_else", "denial", "one_of_many"

_NEGATION = re.compile(
    r"\b(?:not|never|nicht|nie|kein\w*|pas|jamais|non|não|nunca|niet|nooit|не|no(?! longer))\b"
    r"|n['’]t\b|没|なかった",
    re.IGNORECASE,
)
_VALUE = re.compile(r"\d+|(?<=\s)\w+")


@dataclass(frozen=True, repr=False)
class Note:
    vector: Floats
    log_odds: Floats
    claim: Claim
    words: list[Forms]
    written: list[str]
    values: frozenset[str]  # its names and numbers
    is_negated: bool
    is_single: bool  # setting it aside would lose one fact, and no other

    def probability(self, kind: str) -> float:
        return float(1 + np.tanh(self.log_odds[KINDS.index(kind)] / 2)) / 2

    @classmethod
    def of(cls, text: str, vector: Floats, log_odds: Floats, *, is_single: bool = True) -> Self:
        values = frozenset(each for each in _VALUE.findall(text) if each.isdigit() or each[0].isupper())
        words, written, is_negated = (
            search_terms.words(text),
            re.findall(r"\w+", text),
            _NEGATION.search(text),
        )
        return cls(
            unit_rows(vector), log_odds, analyse(text), words, written, values, bool(is_negated), is_single
        )


@dataclass(frozen=True)
class Topics:
    """A projection of embeddings in which notes on one attribute are near, whatever its value."""

    centre: Floats
    axes: Floats

    def project(self, vectors: Floats) -> Floats:
        return unit_rows((unit_rows(vectors) - self.centre) @ self.axes)

    def nearness(self, vectors: Floats, vector: Floats) -> Floats:
        return np.asarray(self.project(vectors) @ self.project(vector), np.float32)


@dataclass(frozen=True)
class Judge:
    centre: Floats
    axes: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    related: float  # the nearness of topic below which a pair is not worth judging
    likely: float  # and the thresholds of `odds`
    sure: float

    @property
    def topics(self) -> Topics:
        return Topics(self.centre, self.axes)

    def odds(self, older: Note, newer: Note) -> float:
        units = np.maximum(features(older, newer, self.topics) @ self.hidden + self.hidden_bias, 0)
        return float(units @ self.output)


def can_replace_whole(older: Note, newer: Note) -> bool:
    """Only a note that tells of a change can, since a bare value may be a second one.

    Notes on other people never can, since a sister is easily taken for a mother, and nor can a denial.
    """
    tells_of_a_change = newer.probability("update") >= 0.55 or newer.probability("announcement") >= 0.25
    is_doubtful = (
        newer.is_negated or max(newer.probability("someone_else"), newer.probability("denial")) >= 0.2
    )
    return (
        tells_of_a_change and is_one_own_fact(older) and not (is_doubtful or _differ_in_subject(older, newer))
    )


def _differ_in_subject(older: Note, newer: Note) -> bool:
    """As "the frontend repo" and "the backend repo" do, or "Service A" and "Service B"."""
    old, new = ([each.casefold() for each in note.written] for note in (older, newer))
    for at, word in enumerate(old[:3]):
        if word in STOP_WORDS or word not in new:
            continue
        there = new.index(word)
        before = {old[at - 1], new[there - 1]} if at and there else set()
        after = {*older.written[at + 1 : at + 2], *newer.written[there + 1 : there + 2]}
        is_named = len(after) == 2 and all(each[0].isupper() or each[0].isdigit() for each in after)
        if (len(before) == 2 and before.isdisjoint(STOP_WORDS)) or (is_named and at == there == 0):
            return True
    return False


def is_one_own_fact(note: Note) -> bool:
    return note.is_single and note.probability("someone_else") < 0.3


@cache
def shipped() -> Judge:
    with np.load(classifiers.WEIGHTS / "pairs.npz") as arrays:
        return Judge(**arrays)


def can_read(text: str) -> bool:
    return len(text) <= sentences.WINDOW and sentences.is_prose(text)


def bare(text: str) -> str:
    """Whether a note ends in a stop must not count."""
    return text.strip().rstrip(".。।")


def read(texts: Sequence[str]) -> list[Note]:
    """Raises `encoder.Unavailable`."""
    return [
        Note.of(
            text,
            each.vector,
            each.log_odds,
            is_single=not each.holds("several") and len(sentences.split(text)) == 1,
        )
        for text, each in zip(texts, encoder.read(list(map(bare, texts)), "updates"), strict=True)
    ]


def features(older: Note, newer: Note, topics: Topics) -> Floats:
    cosine = float(older.vector @ newer.vector)
    judgement = compare(older.claim, newer.claim, cosine)
    attributes = np.array([each.log_odds[len(KINDS) + 1 :] for each in (older, newer)])
    likelihoods, leanings = (1 + np.tanh(attributes / 2)) / 2, unit_rows((attributes + 6).clip(0) ** 2)
    of_pair = [
        float(topics.nearness(older.vector, newer.vector)),
        cosine,
        np.sqrt(likelihoods.prod(axis=0)).sum(),
        leanings[0] @ leanings[1],
        *likelihoods.max(axis=1),
        *_repeated(older, newer),
        *_repeated(newer, older),
        bool(older.values & newer.values),
        min(older.probability("one_of_many"), newer.probability("one_of_many")),
        abs(older.probability("someone_else") - newer.probability("someone_else")),
        judgement is not None and judgement.relation == Relation.CONTRADICTION,
    ]
    each_alone = [note.log_odds[at] for note in (older, newer) for at in range(len(KINDS) - 1)]
    return np.array([*of_pair, *each_alone], np.float32)


def _repeated(note: Note, other: Note) -> tuple[float, bool, bool]:
    """Return the share of its words that the other has, whether the first is one, and if a value is not."""
    forms = {form for word in other.words for form in word}
    shared = [not forms.isdisjoint(word) for word in note.words] or [False]
    return sum(shared) / len(shared), shared[0], bool(note.values - other.values)
