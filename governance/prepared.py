"""Queries that every request makes, compiled once.

Building a queryset and planning its SQL costs several times more than running it. `prepared` keeps the
query in the ORM's words, turns it into SQL on first use, and has Postgres keep the plan. Nothing is cached
but the statement: every call reads the database, under row security.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, wraps
from typing import Any, TypeVar, TypeVarTuple

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.base import ModelState
from django.utils import timezone
from psycopg.sql import Literal

from audit.cursors import run_planned

Row = TypeVar("Row")
Arguments = TypeVarTuple("Arguments")


class _Moment(datetime):
    """Marks a parameter as the present, to be read again at every run."""


class Now(models.Expression):
    """`timezone.now()`, for querysets that may be prepared."""

    output_field = models.DateTimeField()

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        now = timezone.now()
        return "%s", (_Moment.combine(now.date(), now.timetz()),)


class _Argument(models.Expression):
    output_field = models.Field()

    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


@models.BinaryField.register_lookup
@models.ForeignKey.register_lookup
@models.UUIDField.register_lookup
class AnyOf(models.Lookup[Any]):
    """Like `in`, but one statement serves lists of any length."""

    lookup_name = "any"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s::{self.lhs.output_field.db_type(connection)}[])", (*parameters, self.rhs)


@dataclass(frozen=True)
class _Statement:
    sql: str
    read: Callable[[Sequence[Any]], Any]
    needs_the_time: bool


def prepared(build: Callable[[*Arguments], models.QuerySet[Any, Row]]) -> Callable[[*Arguments], list[Row]]:
    """Turn a function that returns a queryset into one that returns its rows.

    The function runs only once, with placeholders, so it must pass its arguments straight to lookups. It may
    select whole rows of one model, or one plain column with `values_list(flat=True)`.
    """

    @cache
    def statement(count: int) -> _Statement:
        placeholders: Any = map(_Argument, range(count))
        queryset = build(*placeholders)
        sql, parameters = queryset.query.sql_with_params()
        text = sql % tuple(_spell(each, count) for each in parameters)
        return _Statement(text, _reader(queryset), any(isinstance(each, _Moment) for each in parameters))

    @wraps(build)
    def run(*arguments: *Arguments) -> list[Row]:
        compiled = statement(len(arguments))
        values = (*arguments, timezone.now()) if compiled.needs_the_time else arguments
        return [compiled.read(row) for row in run_planned(compiled.sql, values)]

    return run


def only(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


def _spell(parameter: Any, arguments: int) -> str:
    match parameter:
        case _Argument():
            return f"${parameter.position + 1}"
        case _Moment():
            return f"${arguments + 1}"
        case datetime():
            raise TypeError("This time would be kept for good. Use Now().")
    # Constants stay in the text, where the planner can match them with partial indexes.
    return Literal(parameter).as_string()


def _reader(queryset: models.QuerySet[Any, Any]) -> Callable[[Sequence[Any]], Any]:
    if queryset.query.values_select:
        return lambda row: row[0]
    model, connection = queryset.model, connections[DEFAULT_DB_ALIAS]
    fields = model._meta.concrete_fields
    names = [field.attname for field in fields]
    converters = [
        (field.attname, convert, field) for field in fields for convert in field.get_db_converters(connection)
    ]

    def read(row: Sequence[Any]) -> Any:
        # As unpickling does. A model's constructor would take longer than all the rest.
        instance = object.__new__(model)
        values = instance.__dict__ = dict(zip(names, row, strict=True))
        for name, convert, field in converters:
            values[name] = convert(values[name], field, connection)
        instance._state = ModelState()
        instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
        return instance

    return read
