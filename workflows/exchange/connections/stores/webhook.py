"""Any store, behind an endpoint of the customer's own that answers two signed messages."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from governance.outbound import signatures
from workflows.exchange.connections.stores import http, records
from workflows.models.stores import Cursor, Item, Kind, NeedsStaff, Page, Settings, Store

SECRET = "signing_secret"
_FIELDS = {"subject_field": "subject", "text_field": "text", "time_field": "changed_at"}


@dataclass(frozen=True, repr=False)
class Endpoint(Store):
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        server, body = self._signed({"type": "subject.find", "subject": subject, "cursor": cursor})
        reply = server.call("POST", content=body)
        with http.understanding():
            found = http.listed(reply["items"])
            return Page(
                [records.item_from(each["id"], each, _FIELDS, subject) for each in found], reply.get("next")
            )

    def delete(self, subject: str) -> None:
        server, body = self._signed({"type": "subject.erase", "subject": subject})
        server.tell("POST", content=body)

    def delete_items(self, subject: str, items: Sequence[Item]) -> None:
        raise NeedsStaff(
            gettext(
                "It can only erase all of a person’s items, and some have to stay. Delete the others by hand."
            )
        )

    def _signed(self, message: dict[str, Any]) -> tuple[http.Server, bytes]:
        body = json.dumps(message).encode()
        headers = signatures.headers_for(str(uuid.uuid4()), body, self.settings[SECRET])
        return http.Server(self.settings["url"], headers), body


KIND = Kind(
    "webhook",
    _("Signed webhook"),
    _("Your own endpoint, which finds and erases a person in any other store."),
    [http.address(_("It is sent subject.find and subject.erase, signed with a secret that you get next."))],
    Endpoint,
    lists_everyone=False,
)
