"""Which entries hold each term, and how often, in flat arrays."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Slots = NDArray[np.intp]


class Holders(NamedTuple):
    slots: Slots
    times: NDArray[np.uint16]


def hashes(terms: Sequence[str]) -> NDArray[np.int64]:
    """Python's own hash will do: it has 64 bits and a secret key, and an index never leaves its process."""
    return np.fromiter(map(hash, terms), np.int64, len(terms))


@dataclass(frozen=True, eq=False)
class Postings:
    terms: NDArray[np.int64]  # sorted hashes
    bounds: NDArray[np.uint32]  # where each term's holders begin, and where the last one's end
    slots: NDArray[np.uint16]
    times: NDArray[np.uint16]

    @classmethod
    def of(cls, counts: Sequence[Mapping[str, int]]) -> Self:
        return cls._sorted(
            hashes([term for each in counts for term in each]),
            np.repeat(np.arange(len(counts), dtype=np.uint16), [len(each) for each in counts]),
            np.array([times for each in counts for times in each.values()], np.uint16),
        )

    @property
    def size(self) -> int:
        return self.terms.nbytes + self.bounds.nbytes + self.slots.nbytes + self.times.nbytes

    def find(self, terms: NDArray[np.int64], start: int) -> Iterator[tuple[int, Holders]]:
        """Yield the position of each term that is held, and its holders, numbered from `start`."""
        places = self.terms.searchsorted(terms)
        for position in np.flatnonzero(self.terms.take(places, mode="clip") == terms).tolist():
            first, last = self.bounds[places[position] : places[position] + 2].tolist()
            yield position, Holders(self.slots[first:last].astype(np.intp) + start, self.times[first:last])

    def only(self, kept: NDArray[np.bool_]) -> Self:
        staying, renumbered = kept[self.slots], (kept.cumsum() - 1).astype(np.uint16)
        return self._sorted(self._each_term()[staying], renumbered[self.slots[staying]], self.times[staying])

    def joined(self, later: Self, start: int) -> Self:
        return self._sorted(
            np.concatenate([self._each_term(), later._each_term()]),
            np.concatenate([self.slots, later.slots + np.uint16(start)]),
            np.concatenate([self.times, later.times]),
        )

    def _each_term(self) -> NDArray[np.int64]:
        return np.repeat(self.terms, np.diff(self.bounds))

    @classmethod
    def _sorted(cls, terms: NDArray[np.int64], slots: NDArray[np.uint16], times: NDArray[np.uint16]) -> Self:
        order = terms.argsort(kind="stable")
        terms = terms[order]
        bounds = np.flatnonzero(np.concatenate([[True], terms[1:] != terms[:-1], [True]]))
        return cls(terms[bounds[:-1]], bounds.astype(np.uint32), slots[order], times[order])
