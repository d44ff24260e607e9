"""Copies the main database's rows out and in, as the role that owns them.

COPY needs no client programs, so a backup moves between a private Postgres and any other, of any version.
"""

from collections.abc import Collection, Generator, Iterable, Sequence
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from psycopg import sql

from governance.vault.router import OWNER

Migration = tuple[str, str]

# Ways in that last hours or days. A restore must not reopen one that was used up, withdrawn or signed out of.
SHORT_LIVED = {
    "django_session",
    "governance_formsubmission",
    "governance_accountlink",
    "governance_addresscheck",
    "governance_authorisation",
    "governance_invitation",
    "governance_portallink",
    "governance_heartbeat",  # no way in, but as untrue after a restore
    settings.CACHES["default"]["LOCATION"],
}
_COLUMNS = """
    SELECT relname, array_agg(attname::text ORDER BY attnum)
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r'
        AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    GROUP BY relname ORDER BY relname
"""
_SEQUENCES = """
    SELECT table_name, column_name, pg_get_serial_sequence(quote_ident(table_name), column_name)
    FROM information_schema.columns
    WHERE table_schema = current_schema() AND table_name = ANY(%s) AND is_identity = 'YES'
"""
_CHUNK = 256 * 1024


def ours() -> dict[str, list[str]]:
    """Return the columns of each table, as the database has them. Others' tables in it are left alone."""
    prefixes = (*(f"{app.label}_" for app in apps.get_app_configs()), "django_content_type", *SHORT_LIVED)
    return {table: columns for table, columns in execute(_COLUMNS) if table.startswith(prefixes)}


def applied_migrations() -> list[Migration]:
    return sorted(MigrationRecorder(connections[OWNER]).applied_migrations())


def known_migrations() -> set[Migration]:
    return set(MigrationExecutor(connections[OWNER]).loader.disk_migrations)


def migrate_to(wanted: Collection[Migration]) -> None:
    """Make these the applied migrations: undo any others, then apply what is missing."""
    for backwards in (True, False):
        executor = MigrationExecutor(connections[OWNER])
        applied = executor.loader.applied_migrations
        everything = [step for step, _ in executor.migration_plan(executor.loader.graph.leaf_nodes(), True)]
        plan = [
            (step, backwards)
            for step in (reversed(everything) if backwards else everything)
            if ((step.app_label, step.name) in applied)
            == backwards
            != ((step.app_label, step.name) in wanted)
        ]
        if plan:
            executor.migrate([], plan)


def copy_out(table: str, columns: Sequence[str]) -> Generator[bytes, None, None]:
    gathered = bytearray()
    with connections[OWNER].cursor() as cursor, cursor.copy(_copy(table, columns, "TO STDOUT")) as rows:
        for row in rows:
            gathered += row
            if len(gathered) >= _CHUNK:
                yield bytes(gathered)
                gathered.clear()
    yield bytes(gathered)


def copy_in(table: str, columns: Sequence[str], chunks: Iterable[bytes]) -> None:
    with connections[OWNER].cursor() as cursor, cursor.copy(_copy(table, columns, "FROM STDIN")) as rows:
        for chunk in chunks:
            rows.write(chunk)


def empty() -> None:
    execute(sql.SQL("TRUNCATE {}").format(_names(ours())))


def set_triggers(*, enabled: bool) -> None:
    """Our own triggers would queue every restored event for sealing again. Foreign keys are still checked."""
    for table in ours():
        change = sql.SQL("ENABLE" if enabled else "DISABLE")
        execute(sql.SQL("ALTER TABLE {} {} TRIGGER USER").format(sql.Identifier(table), change))


def advance_sequences() -> None:
    """Only ever forwards: a rollback does not undo this, and no event's number is given out twice."""
    for table, column, sequence in execute(_SEQUENCES, [list(ours())]):
        statement = sql.SQL("SELECT setval({0}, greatest(max({1}), nextval({0}))) FROM {2}")
        execute(statement.format(sequence, sql.Identifier(column), sql.Identifier(table)))


def execute(statement: str | sql.Composed, parameters: Sequence[Any] | None = None) -> list[Any]:
    with connections[OWNER].cursor() as cursor:
        cursor.execute(statement if isinstance(statement, str) else statement.as_string(), parameters)
        return list(cursor.fetchall()) if cursor.description else []


def _copy(table: str, columns: Sequence[str], direction: str) -> sql.Composed:
    statement = sql.SQL("COPY {} ({}) {} (FORMAT binary)")
    return statement.format(sql.Identifier(table), _names(columns), sql.SQL(direction))


def _names(names: Iterable[str]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, names))
