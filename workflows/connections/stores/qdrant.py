"""A Qdrant collection, in which a payload field says whose a point is."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.errors import Invalid
from workflows.connections.stores import http, records
from workflows.connections.stores.protocol import PAGE_SIZE, Cursor, Kind, Page, Setting, Settings


@dataclass(frozen=True, repr=False)
class Collection:
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        body = {"limit": PAGE_SIZE, "offset": cursor, "with_payload": True, "with_vector": False}
        reply = self._post("scroll", body) if subject is None else self._post_for(subject, "scroll", body)
        with http.understanding():
            points = http.listed(reply["result"]["points"])
            items = [
                records.item_from(each["id"], each.get("payload") or {}, self.settings) for each in points
            ]
            return Page(items, reply["result"].get("next_page_offset"))

    def delete(self, subject: str) -> None:
        self._post_for(subject, "delete", {}, wait="true")

    def _post_for(self, subject: str, call: str, body: dict[str, Any], **query: str) -> Any:
        field = self.settings["subject_field"]
        matches = [{"key": field, "match": {"value": each}} for each in records.spellings(subject)]
        if len(matches) > 1:
            # In strict mode, Qdrant refuses a match of another type than the field's index.
            for some in (matches, matches[1:]):
                with suppress(http.BadRequest):
                    return self._post(call, body | {"filter": {"should": some}}, **query)
        return self._post(call, body | {"filter": {"must": matches[:1]}}, **query)

    def _post(self, call: str, body: dict[str, Any], **query: str) -> Any:
        key = self.settings["api_key"]
        server = http.Server(self.settings["url"], {"api-key": key} if key else {})
        path = f"/collections/{quote(self.settings['collection'], safe='')}/points/{call}"
        return server.call("POST", path, json=body, params=query)


def _check_collection(name: str) -> None:
    if not name.strip("."):
        raise Invalid("collection", _("Name a collection."))


def server_settings(collection: str = "") -> list[Setting]:
    return [
        http.address(gettext_lazy("Of its REST API, usually on port 6333.")),
        http.api_key(required=False),
        Setting("collection", gettext_lazy("Collection"), default=collection, check=_check_collection),
    ]


KIND = Kind(
    "qdrant",
    gettext_lazy("Qdrant"),
    gettext_lazy("A collection whose payloads say whose each point is."),
    [*server_settings(), records.SUBJECT_FIELD, records.TEXT_FIELD, records.TIME_FIELD],
    Collection,
)
