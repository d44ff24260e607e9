"""Mem0: its hosted platform, and its library by way of the vector store underneath.

The library keeps deleted text in a history database of its own, which no call for one person clears. So the
most that we report of Mem0 is that it no longer lists someone.
"""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count
from typing import Any
from urllib.parse import quote

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workflows.exchange.connections.stores import http, postgres, qdrant, records, sql
from workflows.models.stores import (
    PAGE_SIZE,
    CannotAsk,
    Cursor,
    Item,
    Kind,
    Limit,
    Missing,
    NeedsStaff,
    Page,
    Settings,
    Store,
)

_ANYONE = "*"
_PROFILE = "profile"
_MAX_RUN_PAGES = 100


def _fields(text: str, within: str = "") -> dict[str, str]:
    """Version 2 of the TypeScript library wrote its fields in camel case."""
    times = "updated_at", "updatedAt", "created_at", "createdAt"
    return {
        "subject_field": f"{within}user_id,{within}userId",
        "text_field": f"{within}{text}",
        "time_field": ",".join(within + each for each in times),
    }


@dataclass(frozen=True, repr=False)
class Platform(Store):
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        if subject is None:
            return self._listed({"user_id": _ANYONE}, cursor or 1)
        number, runs = cursor or (1, [])
        # Merged memories are kept there, and only hidden.
        page = self._listed({"user_id": subject}, number, include_merged=True)
        named = (each.details.get("run_id") or each.details.get("session_id") for each in page.items)
        runs = sorted({*runs, *filter(None, named)} - {_ANYONE})
        if page.next:
            return Page(page.items, [page.next, runs])
        return Page([*page.items, *self._without_user(runs), *self._profile(subject)])

    def delete(self, subject: str) -> None:
        self._server.tell("DELETE", "/v1/memories/", params={"user_id": subject})
        with suppress(Missing):
            self._server.tell("DELETE", _entity(subject))

    def delete_items(self, subject: str, items: Sequence[Item]) -> None:
        for item in (each for each in items if each.id != _PROFILE):
            with suppress(Missing):
                self._server.tell("DELETE", f"/v1/memories/{quote(item.id, safe='')}/")
        if any(each.id == _PROFILE for each in items):
            raise NeedsStaff(
                gettext(
                    "The person’s profile goes only with all of their memories, and some have to stay. "
                    "Have Mem0 generate it anew."
                )
            )

    def try_deleting(self) -> bool:
        with suppress(Missing, http.BadRequest):
            self._server.tell("DELETE", f"/v1/memories/{uuid.uuid4()}/")
        return False  # a refusal says something, but "no such memory" does not

    def limits(self) -> list[Limit]:
        return [Limit.AGENT_MEMORIES]

    def _listed(self, filters: dict[str, str], number: int, **flags: bool) -> Page:
        body = {"filters": filters, "show_expired": True, **flags}  # an expired memory is only hidden there
        query = {"page": number, "page_size": PAGE_SIZE}
        reply = self._server.call("POST", "/v3/memories/", json=body, params=query)
        with http.understanding():
            found = http.listed(reply["results"])
            items = [records.item_from(each["id"], each, _fields("memory")) for each in found]
            # By number: the link that it gives could lead anywhere, and would be sent the key.
            return Page(items, number + 1 if reply["next"] and items else None)

    def _without_user(self, runs: Sequence[str]) -> Iterator[Item]:
        """What Mem0 files under the agent has no user, and can still be about whoever was in the run."""
        for run in runs:
            for number in count(1):
                page = self._listed({"run_id": run}, number, include_merged=True)
                yield from (replace(each, shared=True) for each in page.items if each.subject is None)
                if page.next is None:
                    break
                if number == _MAX_RUN_PAGES:
                    raise NeedsStaff(
                        gettext("One of the person’s runs is too long to read. See to it by hand.")
                    )

    def _profile(self, subject: str) -> Iterator[Item]:
        with suppress(Missing, http.BadRequest):
            reply: Any = self._server.call("GET", f"{_entity(subject)}profile/")
            with http.understanding():
                profile, changed_at = reply["profile"], records.moment(reply.get("updated_at"))
            if profile:
                # However new it is, it is drawn from the old memories too.
                always = datetime.min.replace(tzinfo=UTC)
                yield Item(_PROFILE, subject, records.text(profile), changed_at, reply, created_at=always)

    @property
    def _server(self) -> http.Server:
        return http.Server(self.settings["url"], {"Authorization": f"Token {self.settings['api_key']}"})


def _entity(subject: str) -> str:
    if not subject.strip("."):
        raise CannotAsk(
            gettext("An id of dots alone cannot be put in an address. Look for their items by hand.")
        )
    return f"/v2/entities/user/{quote(subject, safe='')}/"


@dataclass(frozen=True, repr=False)
class Library(Store):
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

    def delete_items(self, subject: str, items: Sequence[Item]) -> None:
        self.memories.delete_items(subject, items)
        with suppress(Missing):
            self.entities.delete_items(subject, items)

    def try_deleting(self) -> bool:
        with suppress(Missing):
            self.entities.try_deleting()
        return self.memories.try_deleting()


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
