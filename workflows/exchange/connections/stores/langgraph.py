"""LangGraph's Postgres store, which joins a namespace's labels with dots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from psycopg.sql import SQL, Composable

from governance.errors import Invalid
from memories import namespaces
from workflows.exchange.connections.stores import records, sql
from workflows.exchange.connections.stores.records import PERSON
from workflows.models.stores import (
    PAGE_SIZE,
    CannotAsk,
    Cursor,
    Item,
    Kind,
    Limit,
    Page,
    Setting,
    Settings,
    Store,
)

ANY = "*"
USUAL = f"{ANY}.{PERSON}"
_TEXT_FIELDS = ("content.content", "text", "content", "memory", "data", "fact")
_PAGE = """
    SELECT prefix, key, value, created_at, updated_at, to_jsonb(found.*) ->> 'expires_at', {version}
    FROM {table} AS found
    WHERE {whose} AND {after} ORDER BY prefix, key LIMIT {size}
"""
_VERSION = SQL("md5(ROW(prefix, key, value)::text)")
_CHECKPOINTS = """
    SELECT FROM pg_class WHERE relname IN ('checkpoints', 'checkpoint_blobs', 'checkpoint_writes')
        AND relkind IN ('r', 'p')
"""


def _check_namespace(pattern: str) -> None:
    if not all(labels := pattern.split(".")) or labels.count(PERSON) != 1:
        raise Invalid("namespace", _("Join the labels with dots, and make one of them %s.") % PERSON)


@dataclass(frozen=True, repr=False)
class PostgresStore(Store):
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        after = SQL("true") if cursor is None else SQL("(prefix, key) > ({}, {})").format(*cursor)
        statement = SQL(_PAGE).format(
            table=sql.table(self.settings),
            whose=self._matching(subject),
            after=after,
            size=PAGE_SIZE,
            version=_VERSION,
        )
        with sql.transaction(self.settings, read_only=True) as connection:
            rows = connection.execute(statement).fetchall()
        return Page(
            [self._item(row, subject) for row in rows], list(rows[-1][:2]) if len(rows) == PAGE_SIZE else None
        )

    def delete(self, subject: str) -> None:
        self._delete(self._matching(subject))

    def delete_items(self, subject: str, items: Sequence[Item]) -> None:
        versions = [each.version for each in items]
        self._delete(SQL("{} AND {} = ANY({}::text[])").format(self._matching(subject), _VERSION, versions))

    def try_deleting(self) -> bool:
        return sql.try_deleting(self.settings)

    def limits(self) -> list[Limit]:
        with sql.transaction(self.settings, read_only=True) as connection:
            return [Limit.CHECKPOINTS] if connection.execute(_CHECKPOINTS).rowcount else []

    def limits_for(self, ids: Sequence[str]) -> list[Limit]:
        """A label that the admin has fixed leaves the other namespaces alone on purpose."""
        at = self.position
        left_alone = (
            each[at : at + 1] == (subject,) and not namespaces.names_a_group(each, at)
            for subject, each in self._elsewhere(ids)
        )
        return [Limit.OTHER_NAMESPACES] if any(left_alone) else []

    def out_of_reach(self, ids: Sequence[str]) -> str:
        at = self.position
        in_another_order = (
            each[at : at + 1] != (subject,) and namespaces.may_be_theirs(each, at, each.index(subject))
            for subject, each in self._elsewhere(ids)
        )
        message = _(
            "The person’s id is also in namespaces of another order, which the settings do not cover. "
            "See to those by hand."
        )
        return message if any(in_another_order) else ""

    def _elsewhere(self, ids: Sequence[str]) -> list[tuple[str, tuple[str, ...]]]:
        """List each id with the namespaces that have it as a label, and that the settings do not cover."""
        statement = SQL(
            "SELECT DISTINCT prefix FROM {} WHERE {} = ANY(string_to_array(prefix, '.'))"
            " AND NOT ({}) LIMIT {}"
        )
        table = sql.table(self.settings)
        with sql.transaction(self.settings, read_only=True) as connection:
            return [
                (subject, tuple(prefix.split(".")))
                for subject in ids
                for (prefix,) in connection.execute(
                    statement.format(table, subject, self._matching(subject), PAGE_SIZE)
                )
            ]

    @property
    def position(self) -> int:
        return self._labels.index(PERSON)

    def _delete(self, which: Composable) -> None:
        """Delete the items. The store's own foreign key then deletes their embeddings."""
        with sql.transaction(self.settings, read_only=False) as connection:
            connection.execute(SQL("DELETE FROM {} WHERE {}").format(sql.table(self.settings), which))

    def _matching(self, subject: str | None) -> Composable:
        """Label by label. LIKE would take "ann" for "anna", and read _ and % in an id as wildcards."""
        if subject and "." in subject:
            raise CannotAsk(
                _("A namespace cannot hold the dot in this person’s id. Look for their items by hand.")
            )
        wanted = [subject if label == PERSON else None if label == ANY else label for label in self._labels]
        tests = [
            SQL("split_part(prefix, '.', {}) = {}").format(position, label)
            for position, label in enumerate(wanted, 1)
            if label is not None
        ]
        return SQL(" AND ").join(tests) if tests else SQL("true")

    def _item(self, row: Sequence[Any], asked_for: str | None) -> Item:
        prefix, key, value, created_at, updated_at, expires_at, version = row
        namespace = tuple(prefix.split("."))
        has_label = len(namespace) > self.position
        is_personal = has_label and namespaces.likeness(namespace, self.position) > namespaces.Likeness.NONE
        paths = [self.settings["text_field"]] if self.settings["text_field"] else _TEXT_FIELDS
        found = (records.value_at(value, path) for path in paths)
        return Item(
            id=f"{prefix}/{key}",
            subject=namespace[self.position] if is_personal else asked_for,
            text=next((each for each in found if isinstance(each, str)), None) or records.text(value),
            changed_at=updated_at,
            details={"namespace": list(namespace), "key": key, "value": value, "expires_at": expires_at},
            created_at=created_at,
            shared=not is_personal,
            version=version,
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
                "How a person’s namespaces begin, such as memories.{subject} or {subject}.memories. "
                "A * is any one label."
            ),
            USUAL,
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
