"""Celery's transport for the queue in Postgres.

kombu's own keeps only the host, port, database, user and password of a connection, and so loses its TLS.
"""

import math
import time
from typing import Any

from kombu.transport import pgmq
from pgmq import PGMQueue
from psycopg import sql
from psycopg_pool import ConnectionPool

_LAPSE_SECONDS = 60  # no message is worth reading after that


class _Queue(PGMQueue):
    _cleared_at = -math.inf

    def read(self, queue: str, *args: Any, **kwargs: Any) -> Any:
        """Drop at once what has piled up while no worker read. Celery would do so one message at a time."""
        if time.monotonic() > self._cleared_at + _LAPSE_SECONDS and self.pool is not None:
            lapsed = sql.SQL("DELETE FROM pgmq.{} WHERE enqueued_at < now() - make_interval(secs => %s)")
            with self.pool.connection() as connection:
                connection.execute(lapsed.format(sql.Identifier(f"q_{queue}")), [_LAPSE_SECONDS])
            self._cleared_at = time.monotonic()
        return super().read(queue, *args, **kwargs)

    def close(self) -> None:
        if self.pool is not None:
            self.pool.close()  # pgmq leaves a pool open that it was given
        super().close()


class Transport(pgmq.Transport):
    client: Any

    def _create_pgmq_client(self) -> PGMQueue:
        options = self.client.transport_options
        pool = ConnectionPool(
            options["conn_string"],
            min_size=1,
            max_size=options["pool_size"],
            timeout=options["pool_timeout"],
            kwargs={"prepare_threshold": None},  # a prepared statement would be lost behind PgBouncer
            open=True,
        )
        return _Queue(conn_string=None, pool=pool, vt=options["visibility_timeout"], init_extension=False)
