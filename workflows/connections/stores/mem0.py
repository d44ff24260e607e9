"""Mem0: its hosted platform, and its library by way of the vector store underneath.

The library keeps deleted text in a history database of its own, which no call for one person clears. So the
most that we report of Mem0 is that it no longer lists someone.
"""

from contextlib import suppress
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from workflows.connections.stores import http, postgres, qdrant, records, sql
from workflows.connections.stores.protocol import PAGE_SIZE, Cursor, Kind, Missing, Page, Settings, Store

_ANYONE = "*"


def _fields(text: str, within: str = "") -> dict[str, str]:
    return {
        "subject_field": f"{within}user_id",
        "text_field": f"{within}{text}",
        "time_field": f"{within}updated_at,{within}created_at",
    }


@dataclass(frozen=True, repr=False)
class Platform:
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        # An expired memory is only hidden there.
        number, body = cursor or 1, {"filters": {"user_id": subject or _ANYONE}, "show_expired": True}
        query = {"page": number, "page_size": PAGE_SIZE}
        reply = self._server.call("POST", "/v3/memories/", json=body, params=query)
        with http.understanding():
            found = http.listed(reply["results"])
            items = [records.item_from(each["id"], each, _fields("memory")) for each in found]
            # By number: the link that it gives could lead anywhere, and would be sent the key.
            return Page(items, number + 1 if reply["next"] and items else None)

    def delete(self, subject: str) -> None:
        self._server.call("DELETE", "/v1/memories/", params={"user_id": subject})

    @property
    def _server(self) -> http.Server:
        return http.Server(self.settings["url"], {"Authorization": f"Token {self.settings['api_key']}"})


@dataclass(frozen=True, repr=False)
class Library:
    """Beside the memories it may keep the names that it found in them, which are the person's data too."""

    memories: Store
    entities: Store

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        in_entities, inner = cursor or (False, None)
        if in_entities:
            with suppress(Missing):
                page = self.entities.page(inner, subject)
                return Page(page.items, None if page.next is None else [True, page.next])
            return Page([])
        page = self.memories.page(inner, subject)
        if page.next is not None:
            return Page(page.items, [False, page.next])
        return Page(page.items, None if subject is None else [True, None])

    def delete(self, subject: str) -> None:
        self.memories.delete(subject)
        with suppress(Missing):
            self.entities.delete(subject)


def _on_qdrant(settings: Settings) -> Library:
    names = settings["collection"], f"{settings['collection']}_entities"
    return Library(
        *(qdrant.Collection({**settings, **_fields("data"), "collection": name}) for name in names)
    )


def _on_pgvector(settings: Settings) -> Library:
    layout = {**settings, **_fields("data", "payload."), "id_column": "id"}
    names = settings["table"], f"{settings['table']}_entities"
    return Library(*(postgres.Table(layout | {"table": name}) for name in names))


PLATFORM = Kind(
    "mem0",
    _("Mem0 platform"),
    _("A project on Mem0’s hosted service."),
    [http.address("", "https://api.mem0.ai"), http.api_key()],
    Platform,
    keeps_history=True,
)
ON_QDRANT = Kind(
    "mem0_qdrant",
    _("Mem0 library on Qdrant"),
    _("Open-source Mem0, through the Qdrant server that holds its memories."),
    qdrant.server_settings("mem0"),
    _on_qdrant,
    keeps_history=True,
)
ON_PGVECTOR = Kind(
    "mem0_pgvector",
    _("Mem0 library on pgvector"),
    _("Open-source Mem0, through the Postgres table that holds its memories."),
    [*sql.SERVER, sql.table_setting("mem0")],
    _on_pgvector,
    keeps_history=True,
)
