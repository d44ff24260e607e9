"""Keeps each owner's index in this process.

Every recall reads its owners' generations from the database and brings their indexes up to those first, so
a change that any process has committed shows in the very next recall.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID
from weakref import WeakValueDictionary

from cachetools import TTLCache

from governance.db import rows
from governance.models import Owner
from governance.tenancy import current_work, within
from memories.language import embedding
from memories.models import Memory, Version
from memories.search.index import Index

MAX_BYTES = 100_000_000
MAX_AGE_SECONDS = 600  # since it was last found up to date, which bounds how long deleted text can stay
_MOST_TOGETHER = 0.9  # of the cache, so that other people's small indexes still have room
_BATCH = 500
_REBUILT_IN_EACH_AGE = 20_000  # memories; a larger index is built anew so much less often
_FIRST_CHANGES = f"""
SELECT {rows.columns(Memory, Version)}
FROM "memories_memory" LEFT JOIN "memories_version" ON memories_version.id = head_id
WHERE memories_memory.owner_id = %s AND generation > %s ORDER BY generation LIMIT {_BATCH}
"""


@dataclass(frozen=True)
class _Kept:
    index: Index
    built_at: float
    share: float = 1  # of its size, that it counts for

    def charge(self) -> int:
        return int(self.index.size * self.share)

    @property
    def is_worn(self) -> bool:
        """A database that has gone back and caught up again shows in no generation. This ends the error."""
        lifetime = MAX_AGE_SECONDS * max(1, len(self.index) / _REBUILT_IN_EACH_AGE)
        return _indexes.timer() > self.built_at + lifetime


_indexes: TTLCache[UUID, _Kept] = TTLCache(MAX_BYTES, MAX_AGE_SECONDS, getsizeof=_Kept.charge)
_turns: WeakValueDictionary[UUID, threading.Lock] = WeakValueDictionary()
_lock = threading.Lock()


def index_of(owner: Owner) -> Index:
    return indexes_of([owner])[0]


def indexes_of(owners: Sequence[Owner]) -> list[Index]:
    """Return each owner's index, no older than `owner.generation`."""
    found: dict[UUID, Index] = {}
    for owner in owners:
        # What this transaction has written may yet roll back, so no one else may see an index built from it.
        if owner.id in current_work().changed_owners:
            found[owner.id] = _up_to_date(owner)
            continue
        with _lock:
            turn = _turns.setdefault(owner.id, threading.Lock())
        with turn:  # one thread fetches the changes, and the others take its index
            found[owner.id] = _up_to_date(owner)
            _keep(owner.id, found[owner.id], beside=owners)
    return list(found.values())


def _keep(owner_id: UUID, index: Index, beside: Sequence[Owner]) -> None:
    """What is searched together stays together, even if it outgrows the cache.

    Otherwise each of those indexes would push out the next, and every recall would build them all.
    """
    with _lock:
        _indexes.expire()
        together = {each.id: kept for each in beside if (kept := _indexes.get(each.id))}
        together[owner_id] = replace(together.get(owner_id, _Kept(index, _indexes.timer())), index=index)
        share = _MOST_TOGETHER * _indexes.maxsize / sum(kept.index.size for kept in together.values())
        renewed = {each: kept for each, kept in together.items() if each == owner_id or share < kept.share}
        for each in renewed:
            _indexes.pop(each, None)  # first all of them, or room would be made for the old and the new
        for each, kept in renewed.items():
            _indexes[each] = replace(kept, share=min(share, kept.share))


def _up_to_date(owner: Owner) -> Index:
    with _lock:
        if (kept := _indexes.get(owner.id)) and kept.is_worn:
            del _indexes[owner.id]
        index = kept.index if (kept := _indexes.get(owner.id)) else None
    if index is None or index.model != embedding.model_name() or _is_turned_back(owner, index):
        index = Index(owner.tenant_id, embedding.model_name())
    if index.generation >= owner.generation:
        return index
    with within(owner.tenant_id):
        for memories in _changes(owner.id, index.generation):
            index = index.after(memories)
    return replace(index, generation=owner.generation)


def _is_turned_back(owner: Owner, index: Index) -> bool:
    """An index is ahead after a restore, but far more often because another thread has seen a later write."""
    if index.generation <= owner.generation:
        return False
    with within(owner.tenant_id):
        return not Owner.objects.filter(id=owner.id, generation__gte=index.generation).exists()


def _changes(owner_id: UUID, since: int) -> Iterator[list[Memory]]:
    """Yield a few at a time, since rows take many times the memory that their entries do."""
    if len(first := rows.fetch(_FIRST_CHANGES, owner_id, since)) < _BATCH:
        yield list(map(_with_head, first))
        return
    changed = Memory.objects.filter(owner_id=owner_id, generation__gt=since).order_by("generation")
    ids = list((changed.filter(head__isnull=False) if since < 0 else changed).values_list("id", flat=True))
    for start in range(0, len(ids), _BATCH):
        batch = Memory.objects.filter(id__in=ids[start : start + _BATCH])
        yield list(batch.select_related("head").order_by("generation"))


def _with_head(row: Sequence[Any]) -> Memory:
    memory = rows.instance(Memory, row)
    memory.head = rows.joined(Version, row)
    return memory


def clear() -> None:
    with _lock:
        _indexes.clear()
