"""A Postgres table with a row per item, with or without pgvector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import psycopg
from django.utils.translation import gettext_lazy as _
from psycopg.sql import SQL, Composable, Identifier, Literal

from workflows.exchange.connections.stores import records, sql
from workflows.models.stores import PAGE_SIZE, Cursor, Item, Kind, Page, Setting, Settings, Store

_BULKY_COLUMNS = """
    SELECT attname::text FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = %s::regclass
        AND typname IN ('vector', 'halfvec', 'sparsevec', 'tsvector', 'bytea', '_float4', '_float8')
"""
_TYPE = """
    SELECT base.typname::text, base.typcategory::text, nspname::text FROM pg_attribute
    JOIN pg_type AS own ON own.oid = atttypid
    JOIN pg_type AS base ON base.oid = coalesce(nullif(own.typbasetype, 0), own.oid)
    JOIN pg_namespace ON pg_namespace.oid = base.typnamespace
    WHERE attrelid = %s::regclass AND attname = %s
"""
_VERSION = SQL("md5(ROW(found.*)::text)")
# Ids can repeat or be null, so a cursor is the last id and how many rows with it have been read.
_PAGE = """
    SELECT found.{id}::text, row_number() OVER (PARTITION BY found.{id} ORDER BY {version}), {version},
        to_jsonb(found.*) - {bulky}::text[], {named}
    FROM {table} AS found WHERE ({whose}) AND {after}
    ORDER BY found.{id}, {version} OFFSET {read} LIMIT {size}
"""


@dataclass(frozen=True, repr=False)
class Table(Store):
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        table, id_column = sql.table(self.settings), Identifier(self.settings["id_column"])
        last_id, read = (cursor, 1) if isinstance(cursor, str) else cursor or (None, 0)
        after = SQL("found.{} IS NULL" if last_id is None else "found.{} >= {}").format(id_column, last_id)
        fields = [*records.paths(self.settings["subject_field"]), self.settings["text_field"]]
        with sql.transaction(self.settings, read_only=True) as connection:
            bulky = [name for (name,) in connection.execute(_BULKY_COLUMNS, [table.as_string(connection)])]
            statement = SQL(_PAGE).format(
                id=id_column,
                version=_VERSION,
                bulky=bulky,
                # Selected so that a misspelt column is an error, and not a table of empty items.
                named=SQL(", ").join(map(_as_text, fields)),
                table=table,
                whose=SQL("true") if subject is None else self._is(connection, subject),
                after=SQL("true") if cursor is None else after,
                read=read,
                size=PAGE_SIZE,
            )
            rows = connection.execute(statement).fetchall()
        items = [self._item(row, subject) for row in rows]
        if len(rows) == PAGE_SIZE:
            return Page(items, list(rows[-1][:2]))
        return Page(items, None if last_id is None else [None, 0])

    def delete(self, subject: str) -> None:
        self._delete(subject, SQL("true"))

    def delete_items(self, subject: str, items: Sequence[Item]) -> None:
        self._delete(subject, SQL("{} = ANY({}::text[])").format(_VERSION, [each.version for each in items]))

    def try_deleting(self) -> bool:
        return sql.try_deleting(self.settings)

    def out_of_reach(self, ids: Sequence[str]) -> str:
        """People type their address with capitals, and applications store it as typed."""
        if not (addresses := [each.lower() for each in ids if "@" in each]):
            return ""
        fields = records.paths(self.settings["subject_field"])
        alike = SQL(" OR ").join(
            SQL("lower({}) = ANY({})").format(_as_text(each), addresses) for each in fields
        )
        with sql.transaction(self.settings, read_only=True) as connection:
            asked = SQL(" OR ").join(self._is(connection, each) for each in ids)
            statement = SQL("SELECT FROM {} AS found WHERE ({}) AND ({}) IS NOT TRUE LIMIT 1")
            try:
                with connection.transaction():
                    found = connection.execute(statement.format(sql.table(self.settings), alike, asked))
            except psycopg.errors.QueryCanceled:
                return str(_("Looking for their address in other capitals took too long. Index its lower()."))
            message = _("Their address is also there in other capitals. See to those rows by hand.")
            return str(message) if found.rowcount else ""

    def _delete(self, subject: str, which: Composable) -> None:
        with sql.transaction(self.settings, read_only=False) as connection:
            statement = SQL("DELETE FROM {} AS found WHERE ({}) AND {}")
            connection.execute(
                statement.format(sql.table(self.settings), self._is(connection, subject), which)
            )

    def _item(self, row: Sequence[Any], subject: str | None) -> Item:
        row_id, _position, version, record, *_named = row
        item = records.item_from(row_id or "", record, self.settings)
        # The row may spell the id otherwise, and Postgres has said that it is the same.
        return replace(item, subject=subject or item.subject, version=version)

    def _is(self, connection: psycopg.Connection[Any], subject: str) -> Composable:
        fields = records.paths(self.settings["subject_field"])
        return SQL(" OR ").join(self._holds(connection, field, subject) for field in fields)

    def _holds(self, connection: psycopg.Connection[Any], field: str, subject: str) -> Composable:
        """Compare as the application's own query would: citext without case, a uuid in any spelling."""
        table, as_text = sql.table(self.settings), SQL("{} = {}").format(_as_text(field), Literal(subject))
        found = connection.execute(_TYPE, [table.as_string(connection), field]).fetchone()
        if found is None or found[0] in {"json", "jsonb"}:
            return as_text
        name, category, schema = found
        if category == "A":
            return SQL("{} = ANY(found.{}::text[])").format(Literal(subject), Identifier(field))
        # Off the search path, citext's own operator would silently give way to that of text.
        equals = SQL("OPERATOR({}.=)").format(Identifier(schema)) if name == "citext" else SQL("=")
        typed = SQL("found.{} {} {}").format(Identifier(field), equals, Literal(subject))
        try:
            with connection.transaction():
                connection.execute(SQL("SELECT FROM {} AS found WHERE {} LIMIT 0").format(table, typed))
        except psycopg.DataError:
            return SQL("false")  # such as an address, where the column holds numbers
        # As numbers, the ids 007 and +7 would be someone else's 7.
        return SQL("({} AND {})").format(typed, as_text) if category == "N" else typed


def _as_text(field: str) -> Composable:
    """Spelt as an index on it would be: a column, or `column ->> 'name'`."""
    column, *path = field.split(".")
    steps = [SQL("-> {}").format(step) for step in path[:-1]] + [
        SQL("->> {}").format(step) for step in path[-1:]
    ]
    return SQL("(found.{} {})::text").format(Identifier(column), SQL(" ").join(steps))


KIND = Kind(
    "postgres",
    _("Postgres or pgvector table"),
    _("Any table with a row per item and a column that says whose it is."),
    [
        *sql.SERVER,
        sql.table_setting(),
        Setting("id_column", _("Column with the row’s id"), _("Reports name rows by it."), "id"),
        records.SUBJECT_FIELD,
        records.TEXT_FIELD,
        records.TIME_FIELD,
    ],
    Table,
)
