"""Scores memories against a query: by meaning (cosine) and keywords (BM25), less for age and doubt."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from memories.recall.index import Matches, Scores
from memories.snapshots import Snapshot

_MEANING_WEIGHT = 0.6
# A memory is relevant if it reaches either floor.
MEANING_FLOOR = 0.25
_KEYWORD_FLOOR = 0.6  # most of the query: a stray shared word is not enough to overrule the model
_KEYWORD_FLOOR_ALONE = 0.2  # where there is no embedding to compare
# The most that age and doubt can each take off a score.
_RECENCY_WEIGHT, _CONFIDENCE_WEIGHT = 0.1, 0.3
_HALF_LIFE = timedelta(days=90)
_K1, _B = 1.2, 0.5


@dataclass(frozen=True, slots=True)
class Hit:
    memory: Snapshot
    score: float
    meaning: float
    keywords: float
    recency: float
    confidence: float

    def __hash__(self) -> int:
        return hash(self.memory.id)


class Ranking:
    """Ranks several owners' memories as one collection."""

    def __init__(self, parts: Sequence[Matches], now: datetime) -> None:
        self._now = now
        starts = np.cumsum([0, *(len(part.entries) for part in parts)]).tolist()
        self._entries = [entry for part in parts for entry in part.entries]
        self._standing = [
            start + slot for start, part in zip(starts, parts, strict=False) for slot in part.standing
        ]
        cosines = np.concatenate([np.zeros(0, np.float32), *(part.cosines for part in parts)])
        self._meaning, self._compared = cosines.clip(0, 1), cosines != 0
        self._keywords = _bm25(parts, starts)
        self._relevance = _MEANING_WEIGHT * self._meaning + (1 - _MEANING_WEIGHT) * self._keywords

    def relevant(self) -> Iterator[Hit]:
        """Yield the relevant memories, best first.

        Recency and confidence can only lower a score, and only so far. So a hit is final once no later one's
        relevance could beat it, and most of a large collection is never looked at.
        """
        keyword_floors = np.where(self._compared, _KEYWORD_FLOOR, _KEYWORD_FLOOR_ALONE)
        slots = np.flatnonzero((self._meaning >= MEANING_FLOOR) | (self._keywords >= keyword_floors))
        unsettled: list[tuple[float, int, Hit]] = []
        for slot in slots[np.argsort(-self._relevance[slots], kind="stable")].tolist():
            while unsettled and -unsettled[0][0] >= self._relevance[slot]:
                yield heapq.heappop(unsettled)[2]
            if hit := self._hit(slot):
                heapq.heappush(unsettled, (-hit.score, slot, hit))
        yield from (hit for _score, _slot, hit in sorted(unsettled))

    def standing(self) -> Iterator[Hit]:
        return filter(None, map(self._hit, self._standing))

    def _hit(self, slot: int) -> Hit | None:
        entry = self._entries[slot]
        if entry is None:
            return None
        recency = (
            0.0 if entry.valid_until else math.pow(0.5, max((self._now - entry.observed_at) / _HALF_LIFE, 0))
        )
        confidence = entry.present_confidence
        weight = 1 - _RECENCY_WEIGHT * (1 - recency) - _CONFIDENCE_WEIGHT * (1 - confidence)
        parts = self._relevance[slot] * weight, self._meaning[slot], self._keywords[slot], recency, confidence
        return Hit(entry, *(round(float(part), 4) for part in parts))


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
