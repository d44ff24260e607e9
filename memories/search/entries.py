"""Snapshots, packed: as objects, 100,000 of them would take several times the whole cache.

Most of a snapshot's fields are the same for thousands of memories. Those make up its **profile**, which is
kept once. The rest is a row of numbers, and the content as bytes, which are parsed only for a hit.
"""

import pickle
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import compress
from typing import Any, Self
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories.content import Content
from memories.versions.snapshots import Snapshot

_TIMES = ("observed_at", "recorded_at", "created_at", "updated_at", "kept_from", "expires_at")
_ROW = np.dtype([("id", "V16"), ("version", "u4"), ("confidence", "f8"), *((name, "i8") for name in _TIMES)])
_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
# A profile's times lie far ahead, so whatever is objected to in it is objected to in each of its memories.
_BLANK: dict[str, Any] = {"id": UUID(int=0), "version": 0, "confidence": 0.0, "content": None}
_BLANK |= dict.fromkeys(_TIMES, datetime(5000, 1, 1, tzinfo=UTC))
_PROFILE_BYTES, _PARENT_BYTES = 1000, 120


@dataclass(frozen=True, eq=False, repr=False)
class Entries:
    rows: NDArray[np.void]
    profiles: list[Snapshot]
    profile_of: NDArray[np.uint16]
    contents: list[bytes | None]  # None where there was no room, so that it is read from the database
    content_size: int

    @classmethod
    def of(cls, snapshots: Sequence[Snapshot], room: int) -> Self:
        """Keep as much of their content as fits in `room` bytes."""
        profiles: dict[Snapshot, int] = {}
        numbers = [profiles.setdefault(replace(each, **_BLANK), len(profiles)) for each in snapshots]
        rows = [
            (each.id.bytes, each.version, each.confidence, *(_ticks(getattr(each, name)) for name in _TIMES))
            for each in snapshots
        ]
        contents: list[bytes | None] = []
        size = 0
        for each in snapshots:
            packed = _packed(each.content) if each.content else None
            contents.append(packed if size + _size(packed) <= room else None)
            size += _size(contents[-1])
        return cls(np.array(rows, _ROW), list(profiles), np.array(numbers, np.uint16), contents, size)

    @property
    def size(self) -> int:
        profiles = sum(_PROFILE_BYTES + _PARENT_BYTES * len(each.derived_from) for each in self.profiles)
        arrays = self.rows.nbytes + self.profile_of.nbytes + sys.getsizeof(self.contents)
        return arrays + profiles + self.content_size

    def are_among(self, ids: NDArray[np.void]) -> NDArray[np.bool_]:
        """`ids` come from `as_ids`. Their random halves are compared first, since numbers are far quicker."""
        halves = np.ndarray(len(self.rows), np.int64, self.rows, offset=8, strides=_ROW.itemsize)
        found = np.isin(halves, ids.view(np.int64)[1::2])
        if found.any():
            found[found] = np.isin(self.rows["id"][found], ids)
        return found

    def snapshot(self, slot: int) -> Snapshot:
        memory_id, version, confidence, *times = self.rows[slot].item()
        moments: dict[str, Any] = {
            name: _EPOCH + _TICK * each for name, each in zip(_TIMES, times, strict=True)
        }
        packed = self.contents[slot]
        return replace(
            self.profiles[int(self.profile_of[slot])],
            id=UUID(bytes=memory_id),
            version=version,
            confidence=confidence,
            content=Content(*pickle.loads(packed)) if packed else None,
            **moments,
        )

    def only(self, kept: NDArray[np.bool_]) -> Self:
        used, numbers = np.unique(self.profile_of[kept], return_inverse=True)
        freed = sum(_size(self.contents[slot]) for slot in np.flatnonzero(~kept))
        return type(self)(
            self.rows.take(np.flatnonzero(kept)),
            [self.profiles[each] for each in used],
            numbers.astype(np.uint16),
            list(compress(self.contents, kept.tolist())),
            self.content_size - freed,
        )

    def joined(self, later: Self) -> Self:
        profiles = {each: number for number, each in enumerate(self.profiles)}
        numbers = np.array([profiles.setdefault(each, len(profiles)) for each in later.profiles], np.uint16)
        return type(self)(
            join_records([self.rows, later.rows], _ROW),
            list(profiles),
            np.concatenate([self.profile_of, numbers[later.profile_of]]),
            self.contents + later.contents,
            self.content_size + later.content_size,
        )


def as_ids(ids: Sequence[UUID]) -> NDArray[np.void]:
    return np.frombuffer(b"".join(each.bytes for each in ids), "V16")


def join_records(arrays: Sequence[NDArray[np.void]], dtype: np.dtype[np.void]) -> NDArray[np.void]:
    """Joined as bytes, since numpy would copy records one field at a time."""
    return np.frombuffer(b"".join(each.tobytes() for each in arrays), dtype)


def _packed(content: Content) -> bytes:
    parts = (content.text, content.value, content.key, content.tags, content.metadata, content.source_ref)
    return pickle.dumps(parts)


def _size(packed: bytes | None) -> int:
    return sys.getsizeof(packed) + 8 if packed else 0  # with what the allocator rounds up


def _ticks(moment: datetime) -> int:
    return (moment - _EPOCH) // _TICK
