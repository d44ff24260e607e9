"""For the few statements on every request, where compiling a queryset would take longer than the query."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, models

from audit.inserting import PREPARED

M = TypeVar("M", bound=models.Model)


def columns(*of: type[models.Model]) -> str:
    return ", ".join(f'"{each._meta.db_table}"."{field.column}"' for each in of for field in _fields(each))


def fetch(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    """Its plan is kept, so it should find its rows by a key."""
    with connection.cursor() as cursor:
        cursor.execute(sql + PREPARED, parameters)
        return list(cursor.fetchall())


def instance(model: type[M], row: Sequence[Any]) -> M:
    """Build it from the row's first values, which are its `columns`."""
    fields = _fields(model)
    values = [
        field.from_db_value(value, None, connection) if hasattr(field, "from_db_value") else value
        for field, value in zip(fields, row, strict=False)
    ]
    return model.from_db(DEFAULT_DB_ALIAS, [field.attname for field in fields], values)


def joined(model: type[M], row: Sequence[Any]) -> M | None:
    """Build it from the row's last values, if a left join has found them."""
    values = row[-len(_fields(model)) :]
    return None if values[0] is None else instance(model, values)


def _fields(model: type[models.Model]) -> Sequence["models.Field[Any, Any]"]:
    return model._meta.concrete_fields
