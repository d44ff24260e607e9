"""One owner's memories, decrypted and ready to search."""

import threading
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories.models import Memory
from memories.recall import keywords
from memories.snapshots import Snapshot
from memories.vocabulary import Status

Scores = NDArray[np.float32]

_ENTRY_OVERHEAD = 3000  # bytes: its vector, its snapshot and its share of the postings


@dataclass(frozen=True)
class Matches:
    """How a query compares with every slot of an index. It is a copy, so it needs no lock."""

    entries: list[Snapshot | None]
    standing: list[int]
    cosines: Scores
    lengths: Scores
    postings: dict[str, dict[int, int]]


class Index:
    """Entries sit in numbered slots, so that a change touches only its own row of each array."""

    def __init__(self, model: str) -> None:
        self.model = model
        self.generation = -1
        self.size = _ENTRY_OVERHEAD
        self.lock = threading.Lock()
        self._slots: dict[UUID, int] = {}
        self._free: list[int] = []
        self._entries: list[Snapshot | None] = []
        self._standing: set[int] = set()
        self._vectors: Scores = np.zeros((0, 0), np.float32)
        self._lengths: Scores = np.zeros(0, np.float32)
        self._postings: dict[str, dict[int, int]] = {}

    def apply(self, changed: Iterable[Memory]) -> None:
        for memory in changed:
            self._remove(memory.id)
            # A person's waiting memories are here too, so that a trace can say why they were left out.
            if memory.head and (memory.status == Status.ACTIVE or not memory.is_shared):
                self._add(memory)

    def match(self, terms: Iterable[str], direction: Scores | None) -> Matches:
        count = len(self._entries)
        cosines = np.zeros(count, np.float32)
        if direction is not None and self._vectors.shape[1] == len(direction):
            np.matmul(self._vectors[:count], direction, out=cosines)
        return Matches(
            entries=self._entries.copy(),
            standing=list(self._standing),
            cosines=cosines,
            lengths=self._lengths[:count].copy(),
            postings={term: self._postings.get(term, {}).copy() for term in terms},
        )

    def _add(self, memory: Memory) -> None:
        version, slot = memory.shown, self._free_slot()
        entry = self._entries[slot] = Snapshot.of(memory, version)
        self._slots[memory.id] = slot
        if entry.standing:
            self._standing.add(slot)
        counts = _terms(entry)
        for term, count in counts.items():
            self._postings.setdefault(term, {})[slot] = count
        self._lengths[slot] = max(counts.total(), 1)
        if version.embedding_model == self.model and version.embedding is not None:
            self._set_vector(slot, unit(version.embedding))
        self.size += _size(entry)

    def _remove(self, memory_id: UUID) -> None:
        slot = self._slots.pop(memory_id, None)
        if slot is None or (entry := self._entries[slot]) is None:
            return
        for term in _terms(entry):
            del self._postings[term][slot]
            if not self._postings[term]:
                del self._postings[term]
        self._entries[slot] = None
        self._vectors[slot] = self._lengths[slot] = 0
        self._standing.discard(slot)
        self._free.append(slot)
        self.size -= _size(entry)

    def _free_slot(self) -> int:
        if self._free:
            return self._free.pop()
        slot = len(self._entries)
        self._entries.append(None)
        if slot == len(self._lengths):
            more = max(16, slot // 2)
            self._lengths = np.pad(self._lengths, (0, more))
            self._vectors = np.pad(self._vectors, ((0, more), (0, 0)))
        return slot

    def _set_vector(self, slot: int, vector: Scores) -> None:
        if not self._vectors.shape[1]:
            self._vectors = np.zeros((len(self._lengths), len(vector)), np.float32)
        self._vectors[slot] = vector


def unit(vector: NDArray[np.int8]) -> Scores:
    floats = vector.astype(np.float32)
    floats /= np.linalg.norm(floats) or 1
    return floats


def _terms(entry: Snapshot) -> Counter[str]:
    content = entry.content
    return Counter(
        keywords.dated_terms(" ".join([content.text, content.key or "", *content.tags]))
        + keywords.date_terms(entry.observed_at)
        if content
        else ()
    )


def _size(entry: Snapshot) -> int:
    return _ENTRY_OVERHEAD + 8 * len(entry.content.as_json() if entry.content else "")
