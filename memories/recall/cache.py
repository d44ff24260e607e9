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
from governance.tenancy import current_work, in_tenant
from memories.models import Memory
from memories.recall import embedding
from memories.recall.index import Index

MAX_BYTES = 160_000_000
MAX_AGE_SECONDS = 600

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
    with in_tenant(owner.tenant_id):
        changed = Memory.objects.filter(owner=owner, generation__gt=index.generation).select_related("head")
        index.apply(changed if index.generation >= 0 else changed.filter(head__isnull=False))
    index.generation = owner.generation


def clear() -> None:
    with _lock:
        _indexes.clear()
