"""Any store, behind an endpoint of the customer's own that answers two signed messages."""

import json
import uuid
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext_lazy as _

from governance import signed_posts
from workflows.connections.stores import http, records
from workflows.connections.stores.protocol import Cursor, Kind, Page, Settings

SECRET = "signing_secret"
_FIELDS = {"subject_field": "subject", "text_field": "text", "time_field": "changed_at"}


@dataclass(frozen=True, repr=False)
class Endpoint:
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        reply = self._send({"type": "subject.find", "subject": subject, "cursor": cursor})
        with http.understanding():
            items = [records.item_from(each["id"], each, _FIELDS) for each in http.listed(reply["items"])]
            return Page(items, reply.get("next"))

    def delete(self, subject: str) -> None:
        self._send({"type": "subject.erase", "subject": subject})

    def _send(self, message: dict[str, Any]) -> Any:
        body = json.dumps(message).encode()
        headers = signed_posts.headers_for(str(uuid.uuid4()), body, self.settings[SECRET])
        return http.Server(self.settings["url"], headers).call("POST", content=body)


KIND = Kind(
    "webhook",
    _("Signed webhook"),
    _("Your own endpoint, which finds and erases a person in any other store."),
    [http.address(_("It is sent subject.find and subject.erase, signed with a secret that you get next."))],
    Endpoint,
    lists_everyone=False,
)
