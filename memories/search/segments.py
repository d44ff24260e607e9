"""A few thousand of one owner's memories, ready to search. A segment never changes: it is replaced."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from django.utils.timezone import localdate
from numpy.typing import NDArray

from governance.vocabulary import Scope
from memories.language import day_terms, search_terms
from memories.language.embedding import Embedded
from memories.search.entries import Entries, join_records
from memories.search.postings import Postings, Slots
from memories.search.space import Space
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Kind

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

_OVERHEAD = 3000  # bytes, of the objects around the arrays


@dataclass(frozen=True, eq=False, repr=False)
class Segment:
    entries: Entries
    space: Space
    postings: Postings
    traits: NDArray[np.void]

    @classmethod
    def of(cls, snapshots: Sequence[Snapshot], embeddings: Sequence[Embedded | None], room: int) -> Self:
        counts, lengths = zip(*map(_terms, snapshots), strict=True)
        traits = np.array(list(map(_traits, snapshots, lengths)), TRAITS)
        return cls(Entries.of(snapshots, room), Space.of(embeddings), Postings.of(counts), traits)

    def __len__(self) -> int:
        return len(self.traits)

    @cached_property
    def size(self) -> int:
        return _OVERHEAD + self.entries.size + self.space.size + self.postings.size + self.traits.nbytes

    @cached_property
    def standing(self) -> Slots:
        return np.flatnonzero(
            np.take([each.standing for each in self.entries.profiles], self.entries.profile_of)
        )

    def without(self, ids: NDArray[np.void]) -> Self | None:
        kept = ~self.entries.are_among(ids)
        if kept.all():
            return self
        if not kept.any():
            return None
        traits = self.traits.take(np.flatnonzero(kept))
        return type(self)(self.entries.only(kept), self.space.only(kept), self.postings.only(kept), traits)

    def joined(self, later: Self) -> Self:
        return type(self)(
            self.entries.joined(later.entries),
            self.space.joined(later.space, len(self)),
            self.postings.joined(later.postings, len(self)),
            join_records([self.traits, later.traits], TRAITS),
        )


def _terms(entry: Snapshot) -> tuple[Counter[str], int]:
    """Return how often it holds each form, and how many words it has."""
    content = entry.content
    text = " ".join([content.text, content.key or "", *content.tags]) if content else ""
    words = search_terms.words_and_dates(text) + search_terms.date_terms(entry.observed_at) if content else []
    days = day_terms.of_memory(text, localdate(entry.observed_at), happened=entry.kind == Kind.EPISODE)
    return Counter(chain(*words, days)), len(words)


def _traits(entry: Snapshot, length: int) -> tuple[float, ...]:
    return (
        max(length, 1),
        entry.confidence,
        -math.inf if entry.valid_until else entry.observed_at.timestamp(),
        math.inf if entry.verified else entry.recorded_at.timestamp(),
        0 if entry.scope != Scope.USER else 0.8 if entry.kind in {Kind.FACT, Kind.PREFERENCE} else 0.6,
    )
