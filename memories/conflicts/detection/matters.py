"""Whether two notes are on the same matter, in any language: they repeat each other, or only one can hold.

"Releases are on Tuesdays" goes with "We ship every Thursday", and not with "Invoices go out on Tuesdays",
although the last is closer in its words. `training/matters.py` fits the weights.
"""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache

import numpy as np

from memories.conflicts.detection import replacing
from memories.conflicts.detection.comparison import Relation, compare
from memories.conflicts.detection.replacing import Note
from memories.language import classifiers
from memories.language.features import Floats


@dataclass(frozen=True)
class Judge:
    centre: Floats
    axes: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    threshold: float

    @property
    def topics(self) -> replacing.Topics:
        return replacing.Topics(self.centre, self.axes)

    def odds(self, one: Note, other: Note) -> float:
        units = np.maximum(features(one, other, self.topics) @ self.hidden + self.hidden_bias, 0)
        return float(units @ self.output)

    def same_matter(self, one: Note, other: Note) -> bool:
        return self.odds(one, other) >= self.threshold


@cache
def shipped() -> Judge:
    with np.load(classifiers.WEIGHTS / "matters.npz") as arrays:
        return Judge(**arrays)


def features(one: Note, other: Note, topics: replacing.Topics) -> Floats:
    """The order of the two does not count."""
    cosine = float(one.vector @ other.vector)
    judgement = compare(one.claim, other.claim, cosine)
    each_way = np.array([_words_in(one, other), _words_in(other, one)])
    of_pair = [
        cosine,
        float(topics.nearness(one.vector, other.vector)),
        float(replacing.shipped().topics.nearness(one.vector, other.vector)),
        judgement is not None and judgement.relation == Relation.CONTRADICTION,
        judgement is not None and judgement.relation == Relation.PARAPHRASE,
        one.is_negated != other.is_negated,
        bool(one.values & other.values),
        *_common_ends(one, other),
    ]
    return np.array([*of_pair, *each_way.min(axis=0), *each_way.max(axis=0)], np.float32)


def _words_in(note: Note, other: Note) -> list[float]:
    """How much of the note the other has: all told, and at its start, which tends to name the matter."""
    forms = {form for word in other.words for form in word}
    shared = np.array([not forms.isdisjoint(word) for word in note.words] or [False])
    half = (len(shared) + 1) // 2
    return [
        shared.mean(),
        shared[0],
        shared[:2].mean(),
        shared[:half].mean(),
        shared[-half:].mean(),
        shared[-1],
        min((~shared).sum(), 6) / 6,
        bool(note.values - other.values),
    ]


def _common_ends(one: Note, other: Note) -> list[float]:
    """A changed value leaves the beginnings alike, and a changed subject the ends."""
    first, second = sorted(" ".join(each.written).casefold() for each in (one, other))
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()[:-1]
    shorter = max(min(len(first), len(second)), 1)
    opening = sum(each.size for each in blocks if each.a == each.b == 0)
    closing = sum(
        each.size for each in blocks if (each.a + each.size, each.b + each.size) == (len(first), len(second))
    )
    return [opening / shorter, closing / shorter, sum(each.size for each in blocks) / shorter]
