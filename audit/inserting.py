"""Inserts rows by one statement that Postgres has planned already, however many there are."""

import json
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Any, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, models

from audit.cursors import run_planned

M = TypeVar("M", bound=models.Model)


def insert(rows: Sequence[M]) -> Sequence[M]:
    """Like `bulk_create`, for rows of one model that hold plain values. Serial ids are not read back."""
    if rows:
        sql, plain, encrypted = _plan(type(rows[0]))
        records = [
            {field.column: row.__dict__[field.attname] for field in plain}
            | {field.column: field.pre_save(row, True) for field in encrypted}
            for row in rows
        ]
        run_planned(sql, [json.dumps(records, default=_as_text)])
        for row in rows:
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return rows


def store(row: models.Model) -> None:
    """Like `save`, and quicker for a new row."""
    if row._state.adding:
        insert([row])
    else:
        row.save()


@cache
def _plan(model: type[models.Model]) -> tuple[str, list[Any], list[Any]]:
    fields = [field for field in model._meta.concrete_fields if not isinstance(field, models.AutoField)]
    table, columns = model._meta.db_table, ", ".join(f'"{field.column}"' for field in fields)
    sql = f"INSERT INTO {table} ({columns}) SELECT {columns} FROM json_populate_recordset(NULL::{table}, $1)"
    encrypted = [field for field in fields if hasattr(field, "decrypt")]
    return sql, [field for field in fields if field not in encrypted], encrypted


def _as_text(value: object) -> str:
    match value:
        case UUID() | date():
            return str(value)
        case bytes() | memoryview():
            return rf"\x{value.hex()}"
    raise TypeError(f"A {type(value).__name__} is not a plain value.")
