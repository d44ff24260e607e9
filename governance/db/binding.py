"""Postgres takes 65,535 parameters in a statement, and a list of ids can be longer."""

from collections.abc import Callable
from typing import Any

from django.db.backends.signals import connection_created
from django.dispatch import receiver

_MOST = 65_535


def _inline_many(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
    if params and not many and len(params) > _MOST:
        sql, params = context["connection"].ops.compose_sql(sql, params), None
    return execute(sql, params, many, context)


@receiver(connection_created)
def _install(connection: Any, **signal: Any) -> None:
    if connection.vendor == "postgresql" and _inline_many not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _inline_many)
