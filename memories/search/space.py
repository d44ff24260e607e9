"""Compares a query's embedding with those of one owner's memories."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]

_PRIOR = 10  # the mean of a few vectors says little, so it is shrunk as if this many more were zero


class Space:
    """A long text, whether memory or query, is as near as its nearest window."""

    def __init__(self, vectors: Scores, windows: Mapping[int, NDArray[np.int8]]) -> None:
        """`vectors` has a row for each slot, of the length 1, or 0 where there is no embedding."""
        self._embedded = vectors.any(axis=1)
        self._mean = vectors.sum(axis=0) / (np.count_nonzero(self._embedded) + _PRIOR)
        self._long = np.fromiter(windows, np.intp)
        self._starts = np.cumsum([0, *map(len, windows.values())])[:-1]
        self._matrices = [vectors, *([unit(np.concatenate(list(windows.values())))] if windows else [])]
        self._leanings = [matrix @ self._mean for matrix in self._matrices]

    def compare(self, queries: Scores) -> tuple[Scores, Scores]:
        """Return each slot's cosine, and its cosine once the owner's mean is taken off both sides."""
        usual, square = queries @ self._mean, self._mean @ self._mean
        plain, centred = [], []
        for matrix, leaning in zip(self._matrices, self._leanings, strict=True):
            cosines = queries @ matrix.T
            lengths = np.sqrt(np.outer(1 - 2 * usual + square, 1 - 2 * leaning + square).clip(1e-9))
            apart = (cosines - usual[:, None] - leaning + square) / lengths
            plain.append(cosines.max(axis=0))
            centred.append(apart.max(axis=0))
        meanings = self._by_slot(*centred)
        # Back up to the level of cosines, so that several owners' memories can be ranked together.
        lift = usual.mean() * (1 - meanings.max(initial=0))
        return self._by_slot(*plain), meanings + lift * self._embedded

    def _by_slot(self, whole: Scores, windows: Scores | None = None) -> Scores:
        if windows is not None:
            whole[self._long] = np.maximum(whole[self._long], np.maximum.reduceat(windows, self._starts))
        return np.asarray(whole * self._embedded, np.float32)


def unit(vectors: NDArray[np.int8]) -> Scores:
    """Scale one vector, or each row, to the length 1."""
    floats = vectors.astype(np.float32)
    floats /= np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1)
    return floats
