"""What the owner's role sets up beside the migrations: the broker's tables and the app's privileges."""

import re
from enum import Enum, auto

from django.conf import settings
from django.db import connections, transaction
from django.db.migrations.executor import MigrationExecutor
from pgmq.install import get_embedded_install_sql, get_embedded_sql_version
from psycopg import sql

from governance.vault.router import OWNER
from memsteward.celery import QUEUE
from memsteward.config.environment import SetupError

_APP_PRIVILEGES = """
    GRANT USAGE ON SCHEMA {schemas} TO {app};
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {schemas} TO {app};
    GRANT USAGE ON ALL SEQUENCES IN SCHEMA {schemas} TO {app};
    -- The log can only grow. Its index of memories and the record of migrations are the owner's.
    REVOKE UPDATE, DELETE ON audit_event, audit_leaf, audit_log, audit_node, audit_seal FROM {app};
    REVOKE INSERT, UPDATE, DELETE ON audit_appearance, django_migrations FROM {app};
"""
# The catalogue can be read without any privilege on the schema.
_BROKER = """
    SELECT obj_description(oid, 'pg_namespace'), ARRAY(
        SELECT substr(relname, 3) FROM pg_class
        WHERE relnamespace = pg_namespace.oid AND relkind IN ('r', 'p') AND starts_with(relname, 'q_')
    )
    FROM pg_namespace WHERE nspname = 'pgmq'
"""


class _Broker(Enum):
    CURRENT = auto()
    TO_MAKE = auto()  # it is missing, or is an older one of ours
    FOREIGN = auto()


def is_current(alias: str) -> bool:
    executor = MigrationExecutor(connections[alias])
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def check_broker() -> None:
    if not settings.REDIS_URL and _broker() is _Broker.FOREIGN:
        raise SetupError(
            "This database has a schema named pgmq that something else uses, and Memsteward needs that name "
            "for its own queue. Nothing was changed. Set REDIS_URL, or give Memsteward a database of its own."
        )


def install_broker() -> None:
    """The queue holds nothing that the sweep would not send again, so an upgrade simply makes it anew."""
    with transaction.atomic(OWNER), connections[OWNER].cursor() as cursor:
        if _broker() is _Broker.TO_MAKE:
            cursor.execute("DROP SCHEMA IF EXISTS pgmq CASCADE")
            cursor.execute(get_embedded_install_sql())
            cursor.execute("SELECT pgmq.create(%s)", [QUEUE])
            cursor.execute("COMMENT ON SCHEMA pgmq IS %s", [get_embedded_sql_version()])


def _broker() -> _Broker:
    """Ours has a version as its comment, and our queue. Another's queue in it rules out making it anew."""
    with connections[OWNER].cursor() as cursor:
        cursor.execute(_BROKER)
        if (row := cursor.fetchone()) is None:
            return _Broker.TO_MAKE
    comment, queues = row
    if comment == get_embedded_sql_version() and QUEUE in queues:
        return _Broker.CURRENT
    is_ours = re.fullmatch(r"\d+(\.\d+)+", comment or "") and queues == [QUEUE]
    return _Broker.TO_MAKE if is_ours else _Broker.FOREIGN


def grant_app_privileges() -> None:
    with connections["default"].cursor() as cursor:
        cursor.execute("SELECT current_user")
        app = sql.Identifier(cursor.fetchone()[0])
    schemas = sql.SQL("public, pgmq" if _broker() is _Broker.CURRENT else "public")
    with transaction.atomic(OWNER), connections[OWNER].cursor() as cursor:
        cursor.execute(sql.SQL(_APP_PRIVILEGES).format(app=app, schemas=schemas).as_string())
