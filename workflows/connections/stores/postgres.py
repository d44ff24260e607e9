"""A Postgres table with a row per item, with or without pgvector."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from psycopg.sql import SQL, Composable, Identifier, Literal

from workflows.connections.stores import records, sql
from workflows.connections.stores.protocol import PAGE_SIZE, Cursor, Kind, Page, Setting, Settings

_BULKY_COLUMNS = """
    SELECT attname::text FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = %s::regclass
        AND typname IN ('vector', 'halfvec', 'sparsevec', 'tsvector', 'bytea', '_float4', '_float8')
"""
_PAGE = """
    SELECT found.{id}::text, to_jsonb(found.*) - {bulky}::text[], {text}
    FROM {table} AS found WHERE {whose} AND {after} ORDER BY found.{id} LIMIT {size}
"""


@dataclass(frozen=True, repr=False)
class Table:
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        table, id_column = sql.table(self.settings), Identifier(self.settings["id_column"])
        with sql.transaction(self.settings, read_only=True) as connection:
            bulky = [name for (name,) in connection.execute(_BULKY_COLUMNS, [table.as_string(connection)])]
            statement = SQL(_PAGE).format(
                id=id_column,
                bulky=bulky,
                # Selected so that a misspelt column is an error, and not a table of empty items.
                text=SQL(", ").join(self._value(name) for name in ("subject_field", "text_field")),
                table=table,
                whose=SQL("true") if subject is None else self._is(subject),
                after=SQL("true") if cursor is None else SQL("found.{} > {}").format(id_column, cursor),
                size=PAGE_SIZE,
            )
            rows = connection.execute(statement).fetchall()
        items = [records.item_from(row[0], row[1], self.settings) for row in rows]
        return Page(items, rows[-1][0] if len(rows) == PAGE_SIZE else None)

    def delete(self, subject: str) -> None:
        statement = SQL("DELETE FROM {} AS found WHERE {}").format(
            sql.table(self.settings), self._is(subject)
        )
        with sql.transaction(self.settings, read_only=False) as connection:
            connection.execute(statement)

    def _is(self, subject: str) -> Composable:
        return SQL("{} = {}").format(self._value("subject_field"), Literal(subject))

    def _value(self, setting: str) -> Composable:
        """Spelt as an index on it would be: a column, or `column ->> 'name'`."""
        column, *path = self.settings[setting].split(".")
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
        Setting("id_column", _("Column with the row’s id"), _("No two rows may share a value."), "id"),
        records.SUBJECT_FIELD,
        records.TEXT_FIELD,
        records.TIME_FIELD,
    ],
    Table,
)
