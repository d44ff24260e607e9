"""Inserts rows of several tables in one round trip, which `bulk_create` cannot."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import orjson
from django.db import DEFAULT_DB_ALIAS, connection, models

# Ends a statement whose plan Postgres should keep. Under row security, planning takes longer than running.
PREPARED = " /* prepared */"


class Statement(NamedTuple):
    sql: str
    parameter: Any


def insert(rows: Iterable[models.Model], along: Sequence[Statement] = ()) -> None:
    """Insert the rows and run the statements `along`, all as one. Serial ids are not read back."""
    tables = defaultdict(list)
    for row in rows:
        tables[type(row)].append(row)
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    statements = [*along, *(_insertion(model, theirs) for model, theirs in tables.items())]
    if statements:
        parts = ", ".join(f"part{number} AS ({each.sql})" for number, each in enumerate(statements))
        with connection.cursor() as cursor:
            cursor.execute(f"WITH {parts} SELECT{PREPARED}", [each.parameter for each in statements])


def _insertion(model: type[models.Model], rows: list[models.Model]) -> Statement:
    sql, fields = _shape(model)
    records = [{field.column: field.pre_save(row, True) for field in fields} for row in rows]
    return Statement(sql, orjson.dumps(records, _as_text).decode())


@cache
def _shape(model: type[models.Model]) -> tuple[str, list["models.Field[Any, Any]"]]:
    fields = [field for field in model._meta.concrete_fields if not isinstance(field, models.AutoField)]
    table, columns = model._meta.db_table, ", ".join(f'"{field.column}"' for field in fields)
    sql = f"INSERT INTO {table} ({columns}) SELECT {columns} FROM json_populate_recordset(NULL::{table}, %s)"
    return sql, fields


def _as_text(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return rf"\x{value.hex()}"
    raise TypeError(f"A {type(value).__name__} is not a plain value.")
