"""What the owner's role sets up beside the migrations: the broker's tables and the app's privileges."""

from django.db import connections, transaction
from django.db.migrations.executor import MigrationExecutor
from pgmq.install import get_embedded_install_sql, get_embedded_sql_version
from psycopg import sql

from governance.vault.router import OWNER
from memsteward.celery import QUEUE

# The log can only grow. Its index of memories and the record of migrations are the owner's.
_APP_PRIVILEGES = """
    GRANT USAGE ON SCHEMA public, pgmq TO {app};
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public, pgmq TO {app};
    GRANT USAGE ON ALL SEQUENCES IN SCHEMA public, pgmq TO {app};
    REVOKE UPDATE, DELETE ON audit_event, audit_leaf, audit_log, audit_node, audit_seal FROM {app};
    REVOKE INSERT, UPDATE, DELETE ON audit_appearance, django_migrations FROM {app};
"""


def is_current(alias: str) -> bool:
    executor = MigrationExecutor(connections[alias])
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def install_broker() -> None:
    """The queue holds nothing that the sweep would not send again, so an upgrade simply makes it anew."""
    version = get_embedded_sql_version()
    with transaction.atomic(OWNER), connections[OWNER].cursor() as cursor:
        cursor.execute("SELECT obj_description(to_regnamespace('pgmq'), 'pg_namespace')")
        if cursor.fetchone()[0] != version:
            cursor.execute("DROP SCHEMA IF EXISTS pgmq CASCADE")
            cursor.execute(get_embedded_install_sql())
            cursor.execute("SELECT pgmq.create(%s)", [QUEUE])
            cursor.execute("COMMENT ON SCHEMA pgmq IS %s", [version])


def grant_app_privileges() -> None:
    with connections["default"].cursor() as cursor:
        cursor.execute("SELECT current_user")
        app = sql.Identifier(cursor.fetchone()[0])
    with transaction.atomic(OWNER), connections[OWNER].cursor() as cursor:
        cursor.execute(sql.SQL(_APP_PRIVILEGES).format(app=app).as_string())
