"""Finds and deletes a person's rows in every table that the inventory ties to a person.

Tables are emptied one after the other, those that refer to others first, in batches that the database
deletes by id. Django's own `delete()` would load each row and all that hangs from it.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db import connection, models

from governance.models import Alias, Owner, Subject
from governance.people import holds
from memories.models import Memory, Version
from workflows import inventory

BATCH = 2000

Model = type[models.Model]
ForeignKey = models.ForeignKey[Any, Any]

# What stays of a memory that a hold has chosen, and the column that names the memory.
_HOLDABLE: dict[Model, str] = {Memory: "id", Version: "memory_id"}


class _AnyOf(models.Lookup[Any]):
    """Like `in`, but Postgres does not turn a list of one into an equality. `next_batch` depends on that."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s)", (*parameters, self.rhs)


@dataclass(frozen=True)
class Store:
    model: Model
    person: str

    @property
    def label(self) -> str:
        return self.model._meta.label

    def all_of(self, subject_id: UUID) -> models.QuerySet[Any]:
        return self.model._base_manager.filter(_AnyOf(models.F(self.person), [subject_id])).order_by()

    def unheld(self, subject_id: UUID) -> models.QuerySet[Any]:
        """For a person who is not held as a whole."""
        rows = self.all_of(subject_id)
        column = _HOLDABLE.get(self.model)
        return rows.exclude(**{f"{column}__in": holds.held_memory_ids()}) if column else rows

    def next_batch(self, subject_id: UUID, size: int) -> list[Any]:
        """Asking for a list of people, in order, ties the plan to the index on the person.

        Otherwise the planner expects to meet a few of a big person's rows anywhere, and reads everyone's.
        """
        rows = self.unheld(subject_id).order_by(self.person)
        return list(rows.values_list("pk", flat=True)[:size])


@cache
def stores() -> list[Store]:
    """The person's own row and their aliases go last, with `delete_person`: stores and holds need them."""
    found: dict[Any, str] = {table.model: table.person for table in inventory.tables() if table.person}
    del found[Subject], found[Alias]
    before = {
        model: [key.model for key in references_to(model) if _cascades(key) and key.model is not model]
        for model in found
    }
    return [
        Store(model, found[model]) for model in TopologicalSorter(before).static_order() if model in found
    ]


@cache
def references_to(model: Model) -> list[ForeignKey]:
    keys = (field for each in apps.get_models() for field in each._meta.concrete_fields)
    return [key for key in keys if isinstance(key, models.ForeignKey) and key.related_model is model]


def prefer_indexes() -> None:
    """Keep this transaction from reading whole tables, as it would where one person fills much of one."""
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")


def delete_batch(subject_id: UUID, start: str) -> tuple[Counter[str], str]:
    """Go on from the table `start`. Return what was deleted, and where to go on, or "" at the end."""
    deleted: Counter[str] = Counter()
    labels = [store.label for store in stores()]
    for store in stores()[labels.index(start) if start in labels else 0 :]:
        doomed = store.next_batch(subject_id, BATCH - deleted.total())
        _delete(store.model, store.model._meta.pk, doomed, deleted)
        if deleted.total() >= BATCH:
            return deleted, store.label
    return deleted, ""


def delete_person(*subject_ids: UUID) -> Counter[str]:
    """Return what went with the person's own row."""
    deleted: Counter[str] = Counter()
    for model in (Subject, Owner):
        _delete(model, model._meta.pk, list(subject_ids), deleted)
        del deleted[model._meta.label]
    return deleted


def anything_left(subject_id: UUID) -> bool:
    return any(store.next_batch(subject_id, 1) for store in stores())


def _delete(model: Model, field: "models.Field[Any, Any]", values: list[Any], deleted: Counter[str]) -> None:
    """Delete, and see to what still refers to the rows. Foreign keys are checked only at the commit."""
    if not values:
        return
    with connection.cursor() as cursor:
        table, column = _names(model, field)
        returned = _names(model, model._meta.pk)[1]
        cursor.execute(f"DELETE FROM {table} WHERE {column} = ANY(%s) RETURNING {returned}", [values])
        gone = [row[0] for row in cursor.fetchall()]
        deleted[model._meta.label] += len(gone)
        for key in references_to(model) if gone else ():
            if _cascades(key):
                _delete(key.model, key, gone, deleted)
            elif key.null:
                table, column = _names(key.model, key)
                cursor.execute(f"UPDATE {table} SET {column} = NULL WHERE {column} = ANY(%s)", [gone])


def _cascades(key: ForeignKey) -> bool:
    return key.remote_field.on_delete is models.CASCADE


def _names(model: Model, field: "models.Field[Any, Any]") -> tuple[str, str]:
    return connection.ops.quote_name(model._meta.db_table), connection.ops.quote_name(str(field.column))
