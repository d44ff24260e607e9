"""Behind a pooler such as PgBouncer, each transaction may run in another session of Postgres.

A statement that was prepared in one is unknown in the next, so there none is prepared.
"""

from typing import Any

import psycopg
from django.db.backends.signals import connection_created
from django.dispatch import receiver


def is_pooled(connection: psycopg.Connection[Any]) -> bool:
    """A pooler has to make up the process id that it greets a client with."""
    answer = connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
    return answer != (connection.info.backend_pid,)


@receiver(connection_created)
def _adapt(connection: Any, **signal: Any) -> None:
    driver = connection.connection
    if connection.vendor == "postgresql" and driver.prepare_threshold is not None and is_pooled(driver):
        driver.prepare_threshold = None
