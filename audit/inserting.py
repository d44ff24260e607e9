"""Inserts rows by one statement that Postgres has planned already, however many there are."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache
from typing import Any, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, models

from audit.cursors import run_planned

M = TypeVar("M", bound=models.Model)

Insertion = tuple[str, str]  # a statement that lacks the number of its parameter, and the rows as JSON

_gathered: ContextVar[list[Insertion] | None] = ContextVar("gathered", default=None)


def insert(rows: Sequence[M]) -> Sequence[M]:
    """Like `bulk_create`, for rows of one model that hold plain values. Serial ids are not read back."""
    if rows:
        sql, plain, encrypted = _plan(type(rows[0]))
        records = [
            {field.column: row.__dict__[field.attname] for field in plain}
            | {field.column: field.pre_save(row, True) for field in encrypted}
            for row in rows
        ]
        insertion = sql, json.dumps(records, default=_as_text)
        if (gathered := _gathered.get()) is None:
            _send([insertion])
        else:
            gathered.append(insertion)
        for row in rows:
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return rows


@contextmanager
def together() -> Iterator[None]:
    """Send the block's inserts as one statement, at its end. Until then, no query sees their rows."""
    gathered: list[Insertion] = []
    token = _gathered.set(gathered)
    try:
        yield
    finally:
        _gathered.reset(token)
    if gathered:
        _send(gathered)


def store(row: models.Model) -> None:
    """Like `save`, and quicker for a new row."""
    if row._state.adding:
        insert([row])
    else:
        row.save()


def _send(insertions: Sequence[Insertion]) -> None:
    statements, records = zip(*insertions, strict=True)
    run_planned(_joined(statements), records)


@cache
def _joined(statements: tuple[str, ...]) -> str:
    *others, last = (sql.format(number) for number, sql in enumerate(statements, 1))
    named = ", ".join(f"part{number} AS ({sql})" for number, sql in enumerate(others))
    return f"WITH {named} {last}" if others else last


@cache
def _plan(model: type[models.Model]) -> tuple[str, list[Any], list[Any]]:
    fields = [field for field in model._meta.concrete_fields if not isinstance(field, models.AutoField)]
    table, columns = model._meta.db_table, ", ".join(f'"{field.column}"' for field in fields)
    rows = f"json_populate_recordset(NULL::{table}, ${{}})"
    sql = f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {rows}"
    encrypted = [field for field in fields if hasattr(field, "decrypt")]
    return sql, [field for field in fields if field not in encrypted], encrypted


def _as_text(value: object) -> str:
    match value:
        case UUID() | date():
            return str(value)
        case bytes() | memoryview():
            return rf"\x{value.hex()}"
    raise TypeError(f"A {type(value).__name__} is not a plain value.")
