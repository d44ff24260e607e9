"""Keeps each owner's index in this process.

Every recall reads its owners' generations from the database and brings their indexes up to those first, so
a change that any process has committed shows in the very next recall.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from cachetools import TTLCache
from django.db.models import QuerySet

from governance.models import Owner
from governance.prepared import prepared
from governance.tenancy import current_work, within
from memories.language import embedding
from memories.models import Memory, Version
from memories.search.index import Index

MAX_BYTES = 100_000_000
MAX_AGE_SECONDS = 600
_BATCH = 500

_indexes: TTLCache[UUID, Index] = TTLCache(MAX_BYTES, MAX_AGE_SECONDS, getsizeof=lambda index: index.size)
_lock = threading.Lock()


@contextmanager
def index_of(owner: Owner) -> Iterator[Index]:
    """Yield the owner's index, locked and no older than `owner.generation`."""
    # What this transaction has written may yet roll back, so no one else may see an index built from it.
    private = owner.id in current_work().changed_owners
    with _lock:
        _indexes.expire()
        index = None if private else _indexes.get(owner.id)
    if index is None or index.model != embedding.model_name() or index.generation > owner.generation:
        index = Index(embedding.model_name())
    with index.lock:
        if index.generation < owner.generation:
            _refresh(index, owner)
            with _lock, suppress(ValueError):  # raised for an index larger than the whole cache
                if not private:
                    _indexes[owner.id] = index
        yield index


def _refresh(index: Index, owner: Owner) -> None:
    with within(owner.tenant_id):
        for memories in _changes(owner.id, index.generation):
            heads = {each.id: each for each in _versions([memory.head_id for memory in memories])}
            for memory in memories:
                # A head that has just been removed is left out. The next refresh has its successor.
                memory.head = heads.get(memory.head_id) if memory.head_id else None
            index.apply(memories)
    index.generation = owner.generation


def _changes(owner_id: UUID, since: int) -> Iterator[list[Memory]]:
    """Yield a few at a time, since rows take several times the memory that their entries do."""
    if len(first := _first_changes(owner_id, since)) < _BATCH:
        yield first
        return
    changed = (_live_ids if since < 0 else _changed_ids)(owner_id, since)
    for start in range(0, len(changed), _BATCH):
        yield _memories(changed[start : start + _BATCH])


@prepared
def _first_changes(owner_id: UUID, since: int) -> QuerySet[Memory]:
    return _changed(owner_id, since)[:_BATCH]


@prepared
def _changed_ids(owner_id: UUID, since: int) -> QuerySet[Memory, UUID]:
    return _changed(owner_id, since).values_list("id", flat=True)


@prepared
def _live_ids(owner_id: UUID, since: int) -> QuerySet[Memory, UUID]:
    return _changed(owner_id, since).filter(head__isnull=False).values_list("id", flat=True)


def _changed(owner_id: UUID, since: int) -> QuerySet[Memory]:
    return Memory.objects.filter(owner_id=owner_id, generation__gt=since).order_by("generation")


@prepared
def _memories(memory_ids: list[UUID]) -> QuerySet[Memory]:
    return Memory.objects.filter(id__any=memory_ids).order_by("generation")


@prepared
def _versions(version_ids: list[UUID | None]) -> QuerySet[Version]:
    return Version.objects.filter(id__any=version_ids)


def clear() -> None:
    with _lock:
        _indexes.clear()
