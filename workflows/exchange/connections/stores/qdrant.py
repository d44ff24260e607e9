"""A Qdrant collection, in which a payload field says whose a point is."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.errors import Invalid
from governance.outbound import Unreachable
from workflows.exchange.connections.stores import http, records
from workflows.models.stores import PAGE_SIZE, Cursor, Item, Kind, Limit, Page, Setting, Settings, Store


@dataclass(frozen=True, repr=False)
class Collection(Store):
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        body = {"limit": PAGE_SIZE, "offset": cursor, "with_payload": True, "with_vector": False}
        reply = self._post("scroll", body) if subject is None else self._post_for(subject, "scroll", body)
        with http.understanding():
            points = http.listed(reply["result"]["points"])
            items = [
                records.item_from(each["id"], each.get("payload") or {}, self.settings, subject)
                for each in points
            ]
            return Page(items, reply["result"].get("next_page_offset"))

    def delete(self, subject: str) -> None:
        self._post_for(subject, "delete", {}, wait="true")

    def delete_items(self, subject: str, items: Sequence[Item]) -> None:
        ids = [int(each.id) if each.id.isdecimal() else each.id for each in items]
        self._post_for(subject, "delete", {}, {"has_id": ids}, wait="true")

    def try_deleting(self) -> bool:
        self._post("delete", {"filter": {"must": [{"has_id": [str(uuid.uuid4())]}]}}, wait="true")
        return True

    def limits(self) -> list[Limit]:
        further = records.paths(self.settings["subject_field"])[1:]
        try:
            for field in further:
                self._post(
                    "scroll", {"limit": 1, "filter": {"must": [{"key": field, "match": {"value": "-"}}]}}
                )
        except http.BadRequest:
            return [Limit.NOT_INDEXED]
        return []

    def _post_for(
        self, subject: str, call: str, body: dict[str, Any], *also: dict[str, Any], **query: str
    ) -> Any:
        """In strict mode, Qdrant refuses a match on a field without an index of the value's type."""
        fields, values = records.paths(self.settings["subject_field"]), records.spellings(subject)
        narrower = [(fields[:1], values), (fields[:1], values[1:]), (fields[:1], values[:1])]
        attempts = [(fields, values), *narrower]
        for position, (keys, some) in enumerate(attempts):
            if not some or (keys, some) in attempts[:position]:
                continue
            either = [{"key": key, "match": {"value": value}} for key in keys for value in some]
            wanted = (
                {"must": [*either, *also]} if len(either) == 1 else {"should": either, "must": list(also)}
            )
            with suppress(http.BadRequest):
                reply = self._post(call, body | {"filter": {k: v for k, v in wanted.items() if v}}, **query)
                if keys == fields or not self._uses(fields[1:]):
                    return reply
        raise Unreachable(
            _("It refused the filter (status 400). In strict mode, it needs a payload index on: %s.")
            % ", ".join(fields)
        )

    def _uses(self, fields: Sequence[str]) -> bool:
        """Whether the first points have a field that cannot be filtered on."""
        sample = self.page(None, None).items
        return any(records.value_at(item.details, field) for item in sample for field in fields)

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
