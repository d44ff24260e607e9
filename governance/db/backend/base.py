import selectors
from typing import Any, Self

import psycopg
from django.db.backends.postgresql import base
from psycopg.pq import Format, TransactionStatus

from audit.inserting import PREPARED

_TIMESTAMPS = psycopg.adapters.get_loader(psycopg.adapters.types["timestamptz"].oid, Format.TEXT)


class Cursor(psycopg.Cursor[Any]):
    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        """Prepare only what asks for it.

        Postgres soon runs a prepared statement by one plan for all values. For a query that counts on its
        values being rare, such a plan can read a whole table.
        """
        options["prepare"] = isinstance(query, str) and query.endswith(PREPARED)
        return super().execute(query, params, **options)


class DatabaseWrapper(base.DatabaseWrapper):
    def get_connection_params(self) -> dict[str, Any]:
        return {**super().get_connection_params(), "cursor_factory": Cursor}

    def create_cursor(self, name: str | None = None) -> Any:
        """Read times with psycopg's compiled loader. Django's takes as long as the rest of a row."""
        cursor = super().create_cursor(name)
        cursor.adapters.register_loader("timestamptz", _TIMESTAMPS)
        return cursor

    def is_usable(self) -> bool:
        """Spare each request the round trip of Django's health check.

        A server says nothing on an idle connection unless it is ending it, and TCP keepalives report one
        that has vanished. So only a socket with something to read needs asking.
        """
        if self.connection and self.connection.info.transaction_status == TransactionStatus.IDLE:
            with selectors.DefaultSelector() as watch:
                watch.register(self.connection, selectors.EVENT_READ)
                if not watch.select(timeout=0):
                    return True
        return super().is_usable()
