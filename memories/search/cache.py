"""Keeps each owner's index in this process.

Every recall reads its owners' generations from the database and brings their indexes up to those first, so
a change that any process has committed shows in the very next recall.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from cachetools import TTLCache

from governance.models import Owner
from governance.tenancy import current_work, within
from memories.language import embedding
from memories.models import Memory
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
            index.apply(memories)
    index.generation = owner.generation


def _changes(owner_id: UUID, since: int) -> Iterator[list[Memory]]:
    """Yield a few at a time, since rows take several times the memory that their entries do."""
    changed = Memory.objects.filter(owner_id=owner_id, generation__gt=since).order_by("generation")
    if len(first := list(changed.select_related("head")[:_BATCH])) < _BATCH:
        yield first
        return
    ids = list((changed.filter(head__isnull=False) if since < 0 else changed).values_list("id", flat=True))
    for start in range(0, len(ids), _BATCH):
        batch = Memory.objects.filter(id__in=ids[start : start + _BATCH])
        yield list(batch.select_related("head").order_by("generation"))


def clear() -> None:
    with _lock:
        _indexes.clear()
