"""One owner's memories, decrypted and ready to search."""

import math
import sys
import threading
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from uuid import UUID

import numpy as np
from django.utils.timezone import localdate
from numpy.typing import NDArray

from governance.vocabulary import Scope
from memories.language import day_terms, search_terms
from memories.language.day_terms import AskedDays
from memories.language.embedding import Embedded
from memories.language.search_terms import Forms
from memories.models import Memory
from memories.search.space import Scores, Space, unit
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Kind, Status

# What ranking needs of each entry. Times are in seconds; `guessed_at` is infinite for what is verified.
# `prominence` stands in for its meaning when the question is what is known about the person.
TRAITS = np.dtype(
    [
        ("length", "f4"),
        ("confidence", "f4"),
        ("observed_at", "f8"),
        ("guessed_at", "f8"),
        ("prominence", "f4"),
    ]
)

_ENTRY_BYTES = 3600  # its vector and its snapshot
_TERM_BYTES = 80


@dataclass(frozen=True)
class Matches:
    """How a query compares with every slot of an index. Nothing in it will change, so it needs no lock."""

    entries: list[Snapshot | None]
    standing: list[int]
    cosines: Scores
    meanings: Scores  # like the cosines, but what all of the owner's memories have in common counts for less
    traits: NDArray[np.void]
    postings: dict[Forms, dict[int, int]]
    dated: NDArray[np.int8]  # 1 for a memory of the days asked about, and -1 for one that names other days


class Index:
    """Entries sit in numbered slots, so that a change touches only its own row of each array."""

    def __init__(self, model: str) -> None:
        self.model = model
        self.generation = -1
        self.size = _ENTRY_BYTES
        self.lock = threading.Lock()
        self._slots: dict[UUID, int] = {}
        self._free: list[int] = []
        self._entries: list[Snapshot | None] = []
        self._standing: set[int] = set()
        self._vectors: Scores = np.zeros((0, 0), np.float32)
        self._windows: dict[int, NDArray[np.int8]] = {}  # of long texts
        self._space: Space | None = None
        self._traits = np.zeros(0, TRAITS)
        self._postings: dict[str, dict[int, int]] = {}

    def apply(self, changed: Iterable[Memory]) -> None:
        # Recalls that are still ranking hold the old ones.
        self._entries, self._traits = self._entries.copy(), self._traits.copy()
        self._space, vectors = None, {}
        for memory in changed:
            self._remove(memory.id)
            # A person's waiting memories are here too, so that a trace can say why they were left out.
            if (head := memory.head) and (memory.status == Status.ACTIVE or not memory.is_shared):
                slot = self._add(Snapshot.of(memory, head))
                if (embedded := head.embedded) and embedded.model == self.model:
                    vectors[slot] = embedded.vector
                    if embedded.windows is not None:
                        self._windows[slot] = embedded.rows
                        self.size += 5 * embedded.windows.size  # as stored, and as floats
        if vectors:
            self._set_vectors(list(vectors), unit(np.stack(list(vectors.values()))))

    def memories(self) -> list[Snapshot]:
        return [entry for entry in self._entries if entry]

    def match(
        self, words: Iterable[Forms], query: Embedded | None, asked: AskedDays | None = None
    ) -> Matches:
        count = len(self._entries)
        cosines = meanings = np.zeros(count, np.float32)
        if query and query.model == self.model and self._vectors.shape[1] == len(query.vector):
            self._space = self._space or Space(self._vectors[:count], self._windows)
            cosines, meanings = self._space.compare(unit(query.rows))
        dated = np.zeros(count, np.int8)
        if asked:
            dated[list(self._holders(asked.misleading))] = -1
            dated[list(self._holders(asked.fitting))] = 1
        return Matches(
            entries=self._entries,
            standing=list(self._standing),
            cosines=cosines,
            meanings=meanings,
            traits=self._traits[:count],
            postings={forms: self._holders(forms) for forms in words},
            dated=dated,
        )

    def vectors_of(self, slots: NDArray[np.intp]) -> Scores:
        return self._vectors[slots]

    def _holders(self, forms: Forms) -> dict[int, int]:
        holders: dict[int, int] = {}
        for form in forms:
            holders |= self._postings.get(form, {})
        return holders

    def _add(self, entry: Snapshot) -> int:
        slot = self._slots[entry.id] = self._free_slot()
        self._entries[slot] = entry
        if entry.standing:
            self._standing.add(slot)
        counts, length = _terms(entry)
        for term, count in counts.items():
            self._postings.setdefault(term, {})[slot] = count
        self._traits[slot] = (
            max(length, 1),
            entry.confidence,
            -math.inf if entry.valid_until else entry.observed_at.timestamp(),
            math.inf if entry.verified else entry.recorded_at.timestamp(),
            0 if entry.scope != Scope.USER else 0.8 if entry.kind in {Kind.FACT, Kind.PREFERENCE} else 0.6,
        )
        self.size += _size(entry, counts)
        return slot

    def _remove(self, memory_id: UUID) -> None:
        slot = self._slots.pop(memory_id, None)
        if slot is None or (entry := self._entries[slot]) is None:
            return
        counts, _length = _terms(entry)
        for term in counts:
            del self._postings[term][slot]
            if not self._postings[term]:
                del self._postings[term]
        self._entries[slot] = None
        self._vectors[slot] = self._traits[slot] = 0
        if (windows := self._windows.pop(slot, None)) is not None:
            self.size -= 5 * windows.size
        self._standing.discard(slot)
        self._free.append(slot)
        self.size -= _size(entry, counts)

    def _free_slot(self) -> int:
        if self._free:
            return self._free.pop()
        slot = len(self._entries)
        self._entries.append(None)
        if slot == len(self._traits):
            more = max(16, slot // 4)
            self._traits = np.concatenate([self._traits, np.zeros(more, TRAITS)])
            self._vectors = np.concatenate(
                [self._vectors, np.zeros((more, self._vectors.shape[1]), np.float32)]
            )
        return slot

    def _set_vectors(self, slots: list[int], vectors: Scores) -> None:
        if not self._vectors.shape[1]:
            self._vectors = np.zeros((len(self._traits), vectors.shape[1]), np.float32)
        self._vectors[slots] = vectors


def _terms(entry: Snapshot) -> tuple[Counter[str], int]:
    """Return how often it holds each form, and how many words it has."""
    content = entry.content
    text = " ".join([content.text, content.key or "", *content.tags]) if content else ""
    words = search_terms.words_and_dates(text) + search_terms.date_terms(entry.observed_at) if content else []
    days = day_terms.of_memory(text, localdate(entry.observed_at), happened=entry.kind == Kind.EPISODE)
    return Counter(chain(*words, days)), len(words)


def _size(entry: Snapshot, terms: Counter[str]) -> int:
    content = entry.content
    parsed = 8 * len(content.as_json()) if content and (content.metadata or content.value) else 0
    return _ENTRY_BYTES + _TERM_BYTES * len(terms) + sys.getsizeof(entry.text) + parsed
