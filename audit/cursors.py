"""Running a statement that Postgres keeps a plan for. It is in the lowest app because events need it too."""

from collections.abc import Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from psycopg import RawCursor


def run_planned(sql: str, values: Sequence[Any]) -> list[tuple[Any, ...]]:
    """Take $1, $2 for placeholders. Django's own cursor writes values into the SQL, to be planned afresh."""
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        cursor.cursor = raw = RawCursor(connection.connection)
        cursor.execute(sql, values)
        return raw.fetchall() if raw.rownumber is not None else []
