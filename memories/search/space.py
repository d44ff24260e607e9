"""Compares a query's embedding with those of one owner's memories."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from memories.language.embedding import Embedded

Scores = NDArray[np.float32]

_PRIOR = 10  # the mean of a few vectors says little, so it is shrunk as if this many more were zero
_BLOCK = 256  # rows that are turned into floats at a time: few enough to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Space:
    """Embeddings as they are stored, a byte to a dimension. A long text also has a row for each window."""

    rows: NDArray[np.int8]
    scales: Scores  # what brings each row to the length 1
    slots: NDArray[np.uint16]  # whose each row is, in order; a slot's first row is of its whole text
    total: NDArray[np.float64]  # the sum of the whole texts' vectors
    count: int  # of whole texts

    @classmethod
    def of(cls, embeddings: Sequence[Embedded | None]) -> Self:
        found = [
            (slot, row)
            for slot, each in enumerate(embeddings)
            if each and each.vector.any()
            for row in (each.vector, *(() if each.windows is None else each.rows))
        ]
        rows = np.array([row for _slot, row in found], np.int8) if found else np.zeros((0, 0), np.int8)
        scales = 1 / np.maximum(np.linalg.norm(rows.astype(np.float32), axis=1), 1)
        slots = np.array([slot for slot, _row in found], np.uint16)
        whole = _firsts(slots)
        return cls(rows, scales, slots, _sum(rows[whole]), len(whole))

    @property
    def size(self) -> int:
        return self.rows.nbytes + self.scales.nbytes + self.slots.nbytes + self.total.nbytes

    def only(self, kept: NDArray[np.bool_]) -> Self:
        staying, whole = kept[self.slots], _firsts(self.slots)
        gone = whole[~staying[whole]]
        slots = (kept.cumsum() - 1).astype(np.uint16)[self.slots[staying]]
        total = self.total - _sum(self.rows[gone])
        return type(self)(self.rows[staying], self.scales[staying], slots, total, self.count - len(gone))

    def joined(self, later: Self, start: int) -> Self:
        filled = [each for each in (self, later) if each.count] or [self]
        return type(self)(
            np.concatenate([each.rows for each in filled]),
            np.concatenate([self.scales, later.scales]),
            np.concatenate([self.slots, later.slots + np.uint16(start)]),
            np.sum([each.total for each in filled], axis=0),
            self.count + later.count,
        )

    def vector_of(self, slot: int) -> Scores | None:
        row = int(self.slots.searchsorted(np.uint16(slot)))
        return unit(self.rows[row]) if row < len(self.slots) and self.slots[row] == slot else None

    def nearness(self, queries: Scores, mean: Scores) -> tuple[Scores, Scores]:
        """Return each embedded slot's cosine, plain and centred. A long text's is its nearest window's."""
        factors, products = (
            np.vstack([queries, mean]),
            np.empty((len(queries) + 1, len(self.rows)), np.float32),
        )
        for start in range(0, len(self.rows), _BLOCK):
            block = self.rows[start : start + _BLOCK].astype(np.float32)
            products[:, start : start + _BLOCK] = factors @ block.T
        products *= self.scales
        cosines, leaning, usual, square = products[:-1], products[-1], (queries @ mean)[:, None], mean @ mean
        lengths = np.sqrt(np.maximum((1 - 2 * usual + square) * (1 - 2 * leaning + square), 1e-9))
        plain, centred = cosines.max(axis=0), ((cosines - usual - leaning + square) / lengths).max(axis=0)
        if self.count == len(self.rows):
            return plain, centred
        whole = _firsts(self.slots)
        return np.maximum.reduceat(plain, whole), np.maximum.reduceat(centred, whole)


def compare(spaces: Sequence[Space], starts: Sequence[int], queries: Scores) -> tuple[Scores, Scores]:
    """Return each slot's cosine, and its cosine once the owner's mean is taken off both sides.

    `starts` has the number of each space's first slot, and then the count of all slots.
    """
    cosines, meanings = np.zeros((2, starts[-1]), np.float32)
    usable = [
        (start, space)
        for start, space in zip(starts, spaces, strict=False)
        if space.count and len(space.total) == queries.shape[1]
    ]
    if not usable:
        return cosines, meanings
    total, count = sum(space.total for _start, space in usable), sum(space.count for _start, space in usable)
    mean, embedded = np.asarray(total / (count + _PRIOR), np.float32), np.zeros(starts[-1], np.float32)
    for start, space in usable:
        slots = space.slots if space.count == len(space.slots) else space.slots[_firsts(space.slots)]
        places = slots.astype(np.intp) + start
        cosines[places], meanings[places] = space.nearness(queries, mean)
        embedded[places] = 1
    # Back up to the level of cosines, so that several owners' memories can be ranked together.
    lift = (queries @ mean).mean() * (1 - meanings.max(initial=0))
    return cosines, meanings + lift * embedded


def unit(vectors: NDArray[np.int8]) -> Scores:
    """Scale one vector, or each row, to the length 1."""
    floats = vectors.astype(np.float32)
    floats /= np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1)
    return floats


def _sum(rows: NDArray[np.int8]) -> NDArray[np.float64]:
    return np.asarray(unit(rows).sum(axis=0, dtype=np.float64))


def _firsts(slots: NDArray[np.uint16]) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(slots.astype(np.intp), prepend=-1))
