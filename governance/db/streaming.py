"""Reads any number of a tenant's rows in flat memory, for a download that outlasts its request."""

from collections.abc import Iterable, Iterator
from typing import TypeVar
from uuid import UUID

from django.db.models import Model, Q, QuerySet

from governance.tenancy import in_tenant

M = TypeVar("M", bound=Model)

BATCH = 1000


def inside(tenant_id: UUID, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Make each chunk in a transaction of its own, so that none stays open while a slow reader reads."""
    source = iter(chunks)
    while True:
        with in_tenant(tenant_id):
            chunk = next(source, None)
        if chunk is None:
            return
        yield chunk


def in_order(rows: QuerySet[M], column: str = "created_at") -> Iterator[M]:
    """Yield the rows by a column that is never null. Unlike `iterator()`, this holds no cursor open."""
    rows = rows.order_by(column, "pk")
    batch = list(rows[:BATCH])
    while batch:
        yield from batch
        if len(batch) < BATCH:
            return
        batch = list(after(rows, column, getattr(batch[-1], column), batch[-1].pk)[:BATCH])


def after(rows: QuerySet[M], order: str, value: object, pk: object) -> QuerySet[M]:
    """Return the rows that follow a position, by a column and then by id. A minus in `order` reverses it."""
    column, past = order.removeprefix("-"), "lt" if order.startswith("-") else "gt"
    # The first condition looks redundant, but only it can bound an index scan.
    return rows.filter(
        Q((f"{column}__{past}e", value)), Q((f"{column}__{past}", value)) | Q((f"pk__{past}", pk))
    )
