"""For the few statements on every request, where compiling a queryset would take longer than the query."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, models

from audit.inserting import PREPARED

M = TypeVar("M", bound=models.Model)


def columns(model: type[models.Model]) -> str:
    return ", ".join(f'"{model._meta.db_table}"."{field.column}"' for field in model._meta.concrete_fields)


def fetch(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    """Its plan is kept, so it should find its rows by a key."""
    with connection.cursor() as cursor:
        cursor.execute(sql + PREPARED, parameters)
        return list(cursor.fetchall())


def instance(model: type[M], row: Sequence[Any]) -> M:
    """Build it from its `columns`. Not for a model with encrypted or JSON fields, which need converting."""
    return model.from_db(DEFAULT_DB_ALIAS, [field.attname for field in model._meta.concrete_fields], row)
