"""One owner's memories, decrypted and ready to search.

An index never changes, so any number of threads read it without a lock. A change gives a new one, which
shares every segment that the change has not touched.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Self
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from governance.tenancy import within
from memories.language.day_terms import AskedDays
from memories.language.embedding import Embedded
from memories.language.search_terms import Forms
from memories.models import Memory, Version
from memories.search import space
from memories.search.entries import as_ids
from memories.search.postings import Holders, hashes
from memories.search.segments import Segment
from memories.search.space import Scores
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Status

MAX_CONTENT_BYTES = 20_000_000  # of one owner; the rest is read from the database when it is a hit
MAX_SEGMENT = 4096  # memories, which is the most that one change copies
_SMALL_SEGMENT = 256  # copying this many costs less than searching a second segment
_OVERHEAD = 1000  # bytes


@dataclass(frozen=True, eq=False)
class Matches:
    """How a query compares with every slot of an index."""

    index: "Index"
    cosines: Scores
    meanings: Scores  # like the cosines, but what all of the owner's memories have in common counts for less
    postings: dict[Forms, Holders]
    dated: NDArray[np.int8]  # 1 for a memory of the days asked about, and -1 for one that names other days

    def with_meaning(self, query: Embedded | None) -> "Matches":
        if query is None or query.model != self.index.model:
            return self
        return Matches(self.index, *self.index.compare(query), self.postings, self.dated)


@dataclass(frozen=True, eq=False)
class Index:
    """Its slots number the entries of all its segments, from the least to the most recently changed."""

    tenant_id: UUID
    model: str
    generation: int = -1
    segments: tuple[Segment, ...] = ()

    def __len__(self) -> int:
        return self._starts[-1]

    @cached_property
    def size(self) -> int:
        return _OVERHEAD + sum(each.size for each in self.segments)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.segments))]

    def after(self, changed: Sequence[Memory]) -> Self:
        ids = as_ids([memory.id for memory in changed])
        segments = [left for each in self.segments if (left := each.without(ids))]
        # A person's waiting memories are here too, so that a trace can say why they were left out.
        heads = [
            (memory, memory.head)
            for memory in changed
            if memory.head and (memory.status == Status.ACTIVE or not memory.is_shared)
        ]
        if heads:
            room = MAX_CONTENT_BYTES - sum(each.entries.content_size for each in segments)
            embeddings = [
                head.embedded if head.embedding_model == self.model else None for _memory, head in heads
            ]
            segments.append(Segment.of([Snapshot.of(*each) for each in heads], embeddings, room))
        return replace(self, segments=_merged(segments))

    def memories(self, only: UUID | None = None) -> list[Snapshot]:
        slots: Iterable[int] = range(len(self))
        if only and self.segments:
            is_it = np.concatenate([each.entries.are_among(as_ids([only])) for each in self.segments])
            slots = np.flatnonzero(is_it).tolist()
        return [entry for entry in self.entries(slots) if entry]

    def match(self, words: Iterable[Forms], asked: AskedDays | None = None) -> Matches:
        """By words and dates alone. `Matches.with_meaning` adds the rest."""
        dated, nothing = np.zeros(len(self), np.int8), np.zeros(len(self), np.float32)
        if asked:
            days = self._holders([asked.misleading, asked.fitting])
            dated[days[asked.misleading].slots] = -1
            dated[days[asked.fitting].slots] = 1
        return Matches(self, nothing, nothing, self._holders(list(words)), dated)

    def compare(self, query: Embedded) -> tuple[Scores, Scores]:
        return space.compare([each.space for each in self.segments], self._starts, space.unit(query.rows))

    def entries(self, slots: Iterable[int]) -> list[Snapshot | None]:
        """An entry is None if its content had to be read from the database, and has just gone from there."""
        found = [segment.entries.snapshot(slot) for segment, slot in map(self._place, slots)]
        if not (lacking := [each for each in found if each.content is None]):
            return list(found)
        with within(self.tenant_id):
            versions = Version.objects.filter(
                memory_id__in=[each.id for each in lacking], number__in={each.version for each in lacking}
            ).only("memory_id", "number", "content")
            read = {(each.memory_id, each.number): each.content for each in versions}
        whole = (
            each if each.content else replace(each, content=read.get((each.id, each.version)))
            for each in found
        )
        return [each if each.content else None for each in whole]

    def vector_of(self, slot: int) -> Scores | None:
        segment, slot = self._place(slot)
        return segment.space.vector_of(slot)

    def _place(self, slot: int) -> tuple[Segment, int]:
        number = bisect_right(self._starts, slot) - 1
        return self.segments[number], slot - self._starts[number]

    def _holders(self, words: Sequence[Forms]) -> dict[Forms, Holders]:
        forms = list({form for each in words for form in each})
        wanted, found = hashes(forms), defaultdict(list)
        for start, segment in zip(self._starts, self.segments, strict=False):
            for position, holders in segment.postings.find(wanted, start):
                found[forms[position]].append(holders)
        return {word: self._union([each for form in word for each in found[form]]) for word in words}

    def _union(self, parts: Sequence[Holders]) -> Holders:
        if len(parts) == 1:
            return parts[0]
        times = np.zeros(len(self) if parts else 0, np.uint16)
        for part in parts:
            times[part.slots] = part.times
        slots = np.flatnonzero(times > 0)
        return Holders(slots, times[slots])


def _merged(segments: Iterable[Segment]) -> tuple[Segment, ...]:
    """Join neighbours of about one size, so that there are few segments and an entry is seldom copied."""
    merged: list[Segment] = []
    for segment in segments:
        merged.append(segment)
        while len(merged) > 1 and _belong_together(len(merged[-2]), len(merged[-1])):
            merged[-2:] = [merged[-2].joined(merged[-1])]
    return tuple(merged)


def _belong_together(earlier: int, later: int) -> bool:
    return earlier + later <= MAX_SEGMENT and earlier < max(2 * later, _SMALL_SEGMENT)
