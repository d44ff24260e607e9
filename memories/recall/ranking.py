"""Scores memories against a query: by meaning (cosine) and by keywords (BM25)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from memories.recall.index import Matches, Scores
from memories.snapshots import Snapshot

_MEANING_WEIGHT = 0.6
# A memory is relevant if it reaches either floor.
MEANING_FLOOR = 0.25
KEYWORD_FLOOR = 0.3
_K1, _B = 1.2, 0.5


@dataclass(frozen=True, slots=True)
class Hit:
    memory: Snapshot
    score: float
    meaning: float
    keywords: float

    def __hash__(self) -> int:
        return hash(self.memory.id)


class Ranking:
    """Ranks several owners' memories as one collection."""

    def __init__(self, parts: Sequence[Matches]) -> None:
        starts = np.cumsum([0, *(len(part.entries) for part in parts)]).tolist()
        self._entries = [entry for part in parts for entry in part.entries]
        self._standing = [
            start + slot for start, part in zip(starts, parts, strict=False) for slot in part.standing
        ]
        self._meaning = np.concatenate([np.zeros(0, np.float32), *(part.cosines for part in parts)]).clip(
            0, 1
        )
        self._keywords = _bm25(parts, starts)
        self._scores = _MEANING_WEIGHT * self._meaning + (1 - _MEANING_WEIGHT) * self._keywords

    def relevant(self) -> Iterator[Hit]:
        """Yield the relevant memories, best first."""
        slots = np.flatnonzero((self._meaning >= MEANING_FLOOR) | (self._keywords >= KEYWORD_FLOOR))
        return self._hits(slots[np.argsort(-self._scores[slots], kind="stable")].tolist())

    def standing(self) -> Iterator[Hit]:
        return self._hits(self._standing)

    def _hits(self, slots: list[int]) -> Iterator[Hit]:
        for slot in slots:
            if entry := self._entries[slot]:
                parts = self._scores[slot], self._meaning[slot], self._keywords[slot]
                yield Hit(entry, *(round(float(part), 4) for part in parts))


def _bm25(parts: Sequence[Matches], starts: Sequence[int]) -> Scores:
    """Return BM25 as a share of what a memory of average length with every query term would score."""
    lengths = np.concatenate([np.zeros(0, np.float32), *(part.lengths for part in parts)])
    scores = np.zeros(len(lengths), np.float32)
    count = np.count_nonzero(lengths)
    if not count:
        return scores
    damping = _K1 * (1 - _B + _B * lengths * count / lengths.sum())
    best = 0.0
    for term in parts[0].postings:
        holders = sum(len(part.postings[term]) for part in parts)
        rarity = math.log(1 + (count - max(holders, 1) + 0.5) / (max(holders, 1) + 0.5))
        best += rarity
        for start, part in zip(starts, parts, strict=False):
            if posting := part.postings[term]:
                slots = np.fromiter(posting, np.intp, len(posting)) + start
                times = np.fromiter(posting.values(), np.float32, len(posting))
                scores[slots] += rarity * times * (_K1 + 1) / (times + damping[slots])
    return (scores / best).clip(0, 1) if best else scores
