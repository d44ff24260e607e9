"""Scores memories against a query: by meaning (cosine) and keywords (BM25), less for age and doubt."""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate, chain
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories.language import embedding, encoder_files
from memories.search.index import TRAITS, Matches
from memories.search.space import Scores
from memories.versions.snapshots import GUESS_HALF_LIFE, Snapshot

_MEANING_WEIGHT = 0.6
# A memory is relevant if it reaches either floor.
MEANING_FLOOR = 0.25
_KEYWORD_FLOOR = 0.6  # most of the query: a stray shared word is not enough to overrule the model
_KEYWORD_FLOOR_ALONE = 0.2  # where there is no embedding to compare
# The most that age and doubt can each take off a score.
_RECENCY_WEIGHT, _CONFIDENCE_WEIGHT = 0.1, 0.3
_HALF_LIFE = timedelta(days=90)
_K1, _B = 1.2, 0.5


@dataclass(frozen=True, slots=True, eq=False)
class Hit:
    memory: Snapshot
    score: float
    meaning: float
    keywords: float
    recency: float
    confidence: float
    outdated_by: UUID | None = None
    as_update: bool = False  # it has the place and the score of one that it outdates

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and other.memory.id == self.memory.id

    def __hash__(self) -> int:
        return hash(self.memory.id)


class Ranking:
    """Ranks several owners' memories as one collection."""

    def __init__(self, parts: Sequence[Matches], now: datetime, *, overview: bool = False) -> None:
        """`overview` is for a question about all that is known of the person, which resembles no memory."""
        self._now = now.timestamp()
        self._parts = parts
        self._starts = starts = [0, *accumulate(len(part.entries) for part in parts)]
        self._standing = [
            start + slot for start, part in zip(starts, parts, strict=False) for slot in part.standing
        ]
        cosines = np.concatenate([np.zeros(0, np.float32), *(part.cosines for part in parts)])
        meanings = np.concatenate([np.zeros(0, np.float32), *(part.meanings for part in parts)])
        # Joined as bytes, since numpy would copy records one field at a time.
        self._traits = np.frombuffer(b"".join(part.traits.tobytes() for part in parts), TRAITS)
        self._keywords, shares = _bm25(parts, starts, self._traits["length"])
        keyword_floors = np.where(cosines != 0, _KEYWORD_FLOOR, _KEYWORD_FLOOR_ALONE)
        self._relevant = (cosines >= _meaning_floor(int(np.count_nonzero(cosines)))) | (
            shares >= keyword_floors
        )
        self._meaning = meanings.clip(0, 1)
        dated = np.concatenate([np.zeros(0, np.int8), *(part.dated for part in parts)])
        if dated.any():
            self._relevant = (dated > 0) | (self._relevant & ((dated == 0) | (shares > 0)))
            self._keywords = np.where(dated > 0, (1 + self._keywords) / 2, self._keywords)
        if overview:
            self._meaning = np.maximum(self._meaning, self._traits["prominence"])
            self._relevant = self._traits["prominence"] > 0

    def relevant(self) -> Iterator[Hit]:
        """Yield the relevant memories, best first."""
        return self._hits(np.flatnonzero(self._relevant))

    def everything(self) -> Iterator[Hit]:
        return self._hits(np.arange(len(self._traits)))

    def standing(self) -> Iterator[Hit]:
        return self._hits(np.array(self._standing, np.intp)) if self._standing else iter(())

    def hits_of(self, memory_ids: Collection[UUID]) -> Iterator[Hit]:
        entries = chain.from_iterable(part.entries for part in self._parts) if memory_ids else ()
        slots = [slot for slot, entry in enumerate(entries) if entry and entry.id in memory_ids]
        return self._hits(np.array(slots, np.intp)) if slots else iter(())

    def _hits(self, slots: NDArray[np.intp]) -> Iterator[Hit]:
        traits, meaning, keywords = self._traits[slots], self._meaning[slots], self._keywords[slots]
        recency = self._left_since(traits["observed_at"], _HALF_LIFE)
        confidence = (traits["confidence"] * self._left_since(traits["guessed_at"], GUESS_HALF_LIFE)).round(3)
        weight = 1 - _RECENCY_WEIGHT * (1 - recency) - _CONFIDENCE_WEIGHT * (1 - confidence)
        scores = weight * (_MEANING_WEIGHT * meaning + (1 - _MEANING_WEIGHT) * keywords)
        figures = np.array([scores, meaning, keywords, recency, confidence]).round(4)
        for place in np.argsort(-figures[0], kind="stable"):
            if entry := self._entry(int(slots[place])):
                yield Hit(entry, *figures[:, place].tolist())

    def _entry(self, slot: int) -> Snapshot | None:
        part = bisect_right(self._starts, slot) - 1
        return self._parts[part].entries[slot - self._starts[part]]

    def _left_since(self, moments: NDArray[np.float64], half_life: timedelta) -> NDArray[np.float64]:
        return np.exp2(np.minimum(moments - self._now, 0) / half_life.total_seconds())


def _meaning_floor(count: int) -> float:
    """The more memories there are, the nearer one comes by chance. Set on training/recall.jsonl."""
    if embedding.model_name() != encoder_files.NAME:
        return MEANING_FLOOR
    return min(0.18 + 0.04 * math.log(max(count / 20, 1)), 0.3)


def _bm25(parts: Sequence[Matches], starts: Sequence[int], lengths: Scores) -> tuple[Scores, Scores]:
    """Return BM25 as a share of what a memory of average length with every query term would score.

    Also return how much of the query each memory holds, however long it is.
    """
    scores, shares = np.zeros((2, len(lengths)), np.float32)
    count = np.count_nonzero(lengths)
    if not count:
        return scores, shares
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
                shares[slots] += rarity
    return ((scores / best).clip(0, 1), shares / best) if best else (scores, shares)
