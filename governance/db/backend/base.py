import selectors
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg.pq import Format, TransactionStatus

_TIMESTAMPS = psycopg.adapters.get_loader(psycopg.adapters.types["timestamptz"].oid, Format.TEXT)


class DatabaseWrapper(base.DatabaseWrapper):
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
