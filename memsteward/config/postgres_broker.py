"""Celery's transport for the queue in Postgres.

kombu's own keeps only the host, port, database, user and password of a connection, and so loses its TLS.
"""

from typing import Any

from kombu.transport import pgmq
from pgmq import PGMQueue
from psycopg_pool import ConnectionPool


class _Queue(PGMQueue):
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
