"""LangGraph's Postgres store, which joins a namespace's labels with dots."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from psycopg.sql import SQL, Composable

from governance.errors import Invalid
from governance.outbound import Unreachable
from workflows.connections.stores import records, sql
from workflows.connections.stores.protocol import PAGE_SIZE, Cursor, Item, Kind, Page, Setting, Settings
from workflows.connections.stores.records import PERSON

ANY = "*"
_TEXT_FIELDS = ("content.content", "text", "content", "memory", "data", "fact")
_PAGE = """
    SELECT prefix, key, value, updated_at, to_jsonb(found.*) ->> 'expires_at' FROM {table} AS found
    WHERE {whose} AND {after} ORDER BY prefix, key LIMIT {size}
"""


def _check_namespace(pattern: str) -> None:
    if not all(labels := pattern.split(".")) or labels.count(PERSON) != 1:
        raise Invalid("namespace", _("Join the labels with dots, and make one of them %s.") % PERSON)


@dataclass(frozen=True, repr=False)
class PostgresStore:
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        after = SQL("true") if cursor is None else SQL("(prefix, key) > ({}, {})").format(*cursor)
        statement = SQL(_PAGE).format(
            table=sql.table(self.settings), whose=self._matching(subject), after=after, size=PAGE_SIZE
        )
        with sql.transaction(self.settings, read_only=True) as connection:
            rows = connection.execute(statement).fetchall()
        return Page(
            [self._item(*row) for row in rows], list(rows[-1][:2]) if len(rows) == PAGE_SIZE else None
        )

    def delete(self, subject: str) -> None:
        """Their embeddings follow by the store's own foreign key."""
        statement = SQL("DELETE FROM {} WHERE {}").format(sql.table(self.settings), self._matching(subject))
        with sql.transaction(self.settings, read_only=False) as connection:
            connection.execute(statement)

    def _matching(self, subject: str | None) -> Composable:
        """Label by label. LIKE would take "ann" for "anna", and read _ and % in an id as wildcards."""
        if subject and "." in subject:
            raise Unreachable(
                _("A namespace cannot hold the dot in this person’s id. Look for their items by hand.")
            )
        wanted = [subject if label == PERSON else None if label == ANY else label for label in self._labels]
        tests = [
            SQL("split_part(prefix, '.', {}) = {}").format(position, label)
            for position, label in enumerate(wanted, 1)
            if label is not None
        ]
        return SQL(" AND ").join(tests) if tests else SQL("true")

    def _item(
        self, prefix: str, key: str, value: Any, updated_at: datetime | None, expires_at: str | None
    ) -> Item:
        paths = [self.settings["text_field"]] if self.settings["text_field"] else _TEXT_FIELDS
        found = (records.value_at(value, path) for path in paths)
        return Item(
            id=f"{prefix}/{key}",
            subject=dict(zip(self._labels, prefix.split("."), strict=False)).get(PERSON),
            text=next((each for each in found if isinstance(each, str)), None) or records.text(value),
            changed_at=updated_at,
            details={"namespace": prefix.split("."), "key": key, "value": value, "expires_at": expires_at},
        )

    @property
    def _labels(self) -> list[str]:
        return self.settings["namespace"].split(".")


KIND = Kind(
    "langgraph",
    gettext_lazy("LangGraph store"),
    gettext_lazy("The table behind LangGraph’s PostgresStore."),
    [
        *sql.SERVER,
        sql.table_setting("store"),
        Setting(
            "namespace",
            gettext_lazy("Namespace"),
            gettext_lazy(
                "How a person’s namespaces begin, such as memories.{subject}. A * is any one label."
            ),
            f"{ANY}.{PERSON}",
            check=_check_namespace,
        ),
        Setting(
            "text_field",
            gettext_lazy("Field with the text, if it is unusual"),
            gettext_lazy("Otherwise text, content, memory, data or fact, or else the whole value."),
            required=False,
        ),
    ],
    PostgresStore,
)
