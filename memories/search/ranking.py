"""Scores memories against a query: by meaning (cosine) and keywords (BM25), less for age and doubt."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate, pairwise
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories.language import embedding, encoder_files
from memories.search.entries import as_ids, join_records
from memories.search.index import Matches
from memories.search.postings import Slots
from memories.search.segments import TRAITS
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
_FIRST_BATCH, _LARGEST_BATCH = 12, 1000  # most recalls read no further than their ten results

Test = Callable[[Snapshot], bool]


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
        self._starts = starts = [0, *accumulate(len(part.index) for part in parts)]
        self._segments = [segment for part in parts for segment in part.index.segments]
        self._segment_starts = [0, *accumulate(map(len, self._segments))]
        cosines = np.concatenate([np.zeros(0, np.float32), *(part.cosines for part in parts)])
        meanings = np.concatenate([np.zeros(0, np.float32), *(part.meanings for part in parts)])
        self._keywords, shares = _bm25(parts, starts, self._column("length"))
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
            prominence = self._column("prominence")
            self._meaning, self._relevant = np.maximum(self._meaning, prominence), prominence > 0

    def relevant(self, among: Test | None = None) -> Iterator[Hit]:
        """Yield the relevant memories, best first.

        `among` is asked about profiles (see `entries`), and those that it turns down are never unpacked.
        """
        return self._hits(np.flatnonzero(self._relevant), among)

    def everything(self, among: Test | None = None) -> Iterator[Hit]:
        return self._hits(np.arange(self._starts[-1]), among)

    def standing(self, among: Test | None = None) -> Iterator[Hit]:
        return self._hits(self._joined([each.standing for each in self._segments]), among)

    def hits_of(self, memory_ids: Collection[UUID]) -> Iterator[Hit]:
        if not memory_ids:
            return iter(())
        ids = as_ids(list(memory_ids))
        return self._hits(
            self._joined([np.flatnonzero(each.entries.are_among(ids)) for each in self._segments])
        )

    def _hits(self, slots: Slots, among: Test | None = None) -> Iterator[Hit]:
        if not len(slots):
            return
        figures = self._figures(slots)
        for batch in _best_first(figures[0]):
            places = batch[self._passing(slots[batch], among)] if among else batch
            for entry, row in zip(self._entries(slots[places]), figures[:, places].T.tolist(), strict=True):
                if entry:
                    yield Hit(entry, *row)

    def _figures(self, slots: Slots) -> NDArray[np.float64]:
        """Return a row for each number of a `Hit`. The slots have to be in order."""
        spans = pairwise(slots.searchsorted(self._segment_starts).tolist())
        pieces = [
            segment.traits.take(slots[first:last] - start)
            for segment, start, (first, last) in zip(
                self._segments, self._segment_starts, spans, strict=False
            )
        ]
        traits, meaning, keywords = join_records(pieces, TRAITS), self._meaning[slots], self._keywords[slots]
        recency = self._left_since(traits["observed_at"], _HALF_LIFE)
        confidence = (traits["confidence"] * self._left_since(traits["guessed_at"], GUESS_HALF_LIFE)).round(3)
        weight = 1 - _RECENCY_WEIGHT * (1 - recency) - _CONFIDENCE_WEIGHT * (1 - confidence)
        scores = weight * (_MEANING_WEIGHT * meaning + (1 - _MEANING_WEIGHT) * keywords)
        return np.array([scores, meaning, keywords, recency, confidence]).round(4)

    def _passing(self, slots: Slots, test: Test) -> NDArray[np.bool_]:
        passing = np.zeros(len(slots), np.bool_)
        for number, places, own in _split(slots, self._segment_starts):
            entries = self._segments[number].entries
            profiles = entries.profile_of[own].tolist()
            verdicts = {each: test(entries.profiles[each]) for each in set(profiles)}
            passing[places] = [verdicts[each] for each in profiles]
        return passing

    def _entries(self, slots: Slots) -> list[Snapshot | None]:
        found: dict[int, Snapshot | None] = {}
        for number, places, own in _split(slots, self._starts):
            found.update(zip(places.tolist(), self._parts[number].index.entries(own.tolist()), strict=True))
        return [found[place] for place in range(len(slots))]

    def _column(self, trait: str) -> Scores:
        return np.concatenate([np.zeros(0, np.float32), *(each.traits[trait] for each in self._segments)])

    def _joined(self, by_segment: Sequence[Slots]) -> Slots:
        moved = (own + start for own, start in zip(by_segment, self._segment_starts, strict=False))
        return np.concatenate([np.zeros(0, np.intp), *moved])

    def _left_since(self, moments: NDArray[np.float64], half_life: timedelta) -> NDArray[np.float64]:
        return np.exp2(np.minimum(moments - self._now, 0) / half_life.total_seconds())


def _best_first(scores: NDArray[np.float64]) -> Iterator[Slots]:
    """Yield the scores' places in growing batches. All but the best are sorted only if someone reads on."""
    cut = np.partition(scores, -_LARGEST_BATCH)[-_LARGEST_BATCH] if len(scores) > _LARGEST_BATCH else -np.inf
    size = _FIRST_BATCH
    for is_best in (True, False):
        places = np.flatnonzero((scores >= cut) == is_best)
        places = places[np.argsort(-scores[places], kind="stable")]
        while len(places):
            yield places[:size]
            places, size = places[size:], min(2 * size, _LARGEST_BATCH)


def _split(slots: Slots, starts: Sequence[int]) -> Iterator[tuple[int, Slots, Slots]]:
    """Yield each part that has some of the slots: its number, their places, and its own numbers for them."""
    numbers = np.searchsorted(starts, slots, side="right") - 1
    for number in set(numbers.tolist()):
        places = np.flatnonzero(numbers == number)
        yield number, places, slots[places] - starts[number]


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
    count = len(lengths)
    if not count:
        return scores, shares
    damping = _K1 * (1 - _B + _B * lengths * (count / lengths.sum()))
    best = 0.0
    for term in parts[0].postings:
        holders = sum(len(part.postings[term].slots) for part in parts)
        rarity = math.log(1 + (count - max(holders, 1) + 0.5) / (max(holders, 1) + 0.5))
        best += rarity
        for start, part in zip(starts, parts, strict=False):
            if len((posting := part.postings[term]).slots):
                slots, times = posting.slots + start, posting.times.astype(np.float32)
                scores[slots] += rarity * times * (_K1 + 1) / (times + damping[slots])
                shares[slots] += rarity
    return ((scores / best).clip(0, 1), shares / best) if best else (scores, shares)
