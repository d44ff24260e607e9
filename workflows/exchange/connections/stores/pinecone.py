"""A Pinecone index, with a namespace per person or a metadata field that says whose a record is.

An index holds either vectors or documents, and answers the other kind's calls with 400. So each call is made
for vectors first.
"""

import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.errors import Invalid
from governance.outbound import Unreachable
from workflows.exchange.connections.stores import http, records
from workflows.exchange.connections.stores.records import PERSON
from workflows.models.stores import (
    CannotAsk,
    Cursor,
    Item,
    Kind,
    Limit,
    Missing,
    Page,
    Setting,
    Settings,
    Store,
)

API_VERSION = "2026-10"
DEFAULT_NAMESPACE = "__default__"
_PAGE_SIZE = 50  # records come with their vectors, and their ids go into a URL


def _check_namespace(pattern: str) -> None:
    if pattern.count(PERSON) > 1:
        raise Invalid("namespace", _("Use %s at most once.") % PERSON)


@dataclass(frozen=True, repr=False)
class Index(Store):
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        with http.understanding():
            if subject is None:
                return self._everyone(cursor) if self._by_namespace else self._listed(self._of(""), cursor)
            if not self._by_namespace:
                return self._filtered(subject, cursor)
            with suppress(Missing):
                return self._listed(self._of(subject), cursor)
            return Page([])

    def delete(self, subject: str) -> None:
        if not self._by_namespace:
            self._delete(self._of(subject), filter=self._theirs(subject))
            return
        self._delete(self._of(subject), delete_all=True)
        with suppress(Missing, http.BadRequest):  # emptied, it would still bear the person's id
            self._server.tell("DELETE", _path(self._of(subject)))

    def delete_items(self, subject: str, items: Sequence[Item]) -> None:
        namespace = self._of(subject)
        prefix = f"{namespace}/" if self._by_namespace else ""
        self._delete(namespace, ids=[each.id.removeprefix(prefix) for each in items])

    def try_deleting(self) -> bool:
        self._delete(self._of(str(uuid.uuid4())), ids=[str(uuid.uuid4())])
        return True

    def limits(self) -> list[Limit]:
        return [Limit.KEPT_90_DAYS]

    def _delete(self, namespace: str, **which: Any) -> None:
        for_vectors = {"deleteAll": True} if "delete_all" in which else which
        with suppress(Missing):
            try:
                self._server.tell("POST", "/vectors/delete", json={"namespace": namespace, **for_vectors})
            except http.BadRequest:
                self._server.tell("POST", f"{_path(namespace)}/documents/delete", json=which)

    def _filtered(self, subject: str, token: Cursor) -> Page:
        namespace, body = self._of(subject), {"filter": self._theirs(subject), "limit": _PAGE_SIZE}
        try:
            asked = body | _without_none(namespace=namespace, paginationToken=token)
            reply = self._call("POST", "/vectors/fetch_by_metadata", json=asked)
        except http.BadRequest:
            reply = self._documents(namespace, "fetch", **body, pagination_token=token)
        return Page(self._items(reply, namespace, subject), _token(reply))

    def _everyone(self, cursor: Cursor) -> Page:
        """Go through the namespaces one at a time."""
        namespace_token, record_token = cursor or (None, None)
        prefix = self.settings["namespace"].partition(PERSON)[0] or None
        query = _without_none(limit=1, prefix=prefix, paginationToken=namespace_token)
        reply = self._call("GET", "/namespaces", params=query)
        names = [each["name"] for each in http.listed(_part(reply, "namespaces") or [])]
        page = self._listed(names[0], record_token) if names and self._person_in(names[0]) else Page([])
        if page.next:
            return Page(page.items, [namespace_token, page.next])
        return Page(page.items, [_token(reply), None] if _token(reply) else None)

    def _listed(self, namespace: str, token: Cursor) -> Page:
        try:
            query = _without_none(namespace=namespace, limit=_PAGE_SIZE, paginationToken=token)
            reply = self._call("GET", "/vectors/list", params=query)
            ids = [each["id"] for each in http.listed(_part(reply, "vectors") or [])]
            fetched = ids and self._call("GET", "/vectors/fetch", params={"namespace": namespace, "ids": ids})
        except http.BadRequest:
            reply = self._documents(namespace, "list", limit=_PAGE_SIZE, pagination_token=token)
            ids = [each["_id"] for each in http.listed(_part(reply, "documents") or [])]
            fetched = ids and self._documents(namespace, "fetch", ids=ids)
        return Page(self._items(fetched, namespace) if ids else [], _token(reply))

    def _documents(self, namespace: str, call: str, **body: Any) -> Any:
        try:
            return self._call("POST", f"{_path(namespace)}/documents/{call}", json=_without_none(**body))
        except http.BadRequest:
            raise Unreachable(
                _(
                    "It refused the calls for vectors and for documents (status 400). The index has to be "
                    "serverless, and the person’s field one that can be filtered on."
                )
            ) from None

    def _items(self, reply: Any, namespace: str, subject: str | None = None) -> list[Item]:
        if "documents" in reply:
            found = {name: _without_vectors(each) for name, each in reply["documents"].items()}
        else:
            found = {
                name: each.get("metadata") or {} for name, each in (_part(reply, "vectors") or {}).items()
            }
        items = [records.item_from(name, each, self.settings, subject) for name, each in found.items()]
        if not self._by_namespace:
            return items
        person = self._person_in(namespace)
        return [replace(each, id=f"{namespace}/{each.id}", subject=person, shared=False) for each in items]

    def _theirs(self, subject: str) -> dict[str, Any]:
        fields = records.paths(self.settings["subject_field"])
        return {"$or": [{field: {"$eq": each}} for field in fields for each in records.spellings(subject)]}

    def _of(self, subject: str) -> str:
        namespace = self.settings["namespace"].replace(PERSON, subject)
        if self._by_namespace and namespace == DEFAULT_NAMESPACE:
            raise CannotAsk(_("This id names Pinecone’s default namespace, which is no one’s own."))
        if self._by_namespace and not (namespace.isascii() and namespace.strip(".")):
            raise CannotAsk(_("A namespace cannot hold this person’s id. Look for their items by hand."))
        return namespace

    def _person_in(self, namespace: str) -> str | None:
        before, _person, after = self.settings["namespace"].partition(PERSON)
        fits = namespace.startswith(before) and namespace.endswith(after) and namespace != DEFAULT_NAMESPACE
        return (namespace[len(before) : len(namespace) - len(after)] or None) if fits else None

    @property
    def _by_namespace(self) -> bool:
        return PERSON in self.settings["namespace"]

    def _call(self, method: str, path: str, **request: Any) -> Any:
        return self._server.call(method, path, **request)

    @property
    def _server(self) -> http.Server:
        headers = {"Api-Key": self.settings["api_key"], "X-Pinecone-Api-Version": API_VERSION}
        return http.Server(self.settings["url"], headers)


def _path(namespace: str) -> str:
    return f"/namespaces/{quote(namespace, safe='')}"


def _without_vectors(document: Mapping[str, Any]) -> dict[str, Any]:
    """No other field of a document is a list of numbers, or has one."""

    def is_vector(value: Any) -> bool:
        numbers = value.get("values") if isinstance(value, dict) else value
        return isinstance(numbers, list) and any(isinstance(each, float) for each in numbers)

    return {name: value for name, value in document.items() if not is_vector(value)}


def _part(reply: Any, name: str) -> Any:
    """An empty part may be left out, but only of what is plainly Pinecone's answer."""
    return reply.get(name) if reply.keys() & {"namespace", "usage", "total_count"} else reply[name]


def _token(reply: Any) -> str | None:
    return (reply.get("pagination") or {}).get("next") or None


def _without_none(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


KIND = Kind(
    "pinecone",
    gettext_lazy("Pinecone"),
    gettext_lazy("A serverless index, with a namespace or a metadata field per person."),
    [
        http.address(gettext_lazy("The index’s host, beginning with https://.")),
        http.api_key(),
        Setting(
            "namespace",
            gettext_lazy("Namespace"),
            gettext_lazy("If each person has their own, a pattern such as user-{subject}."),
            DEFAULT_NAMESPACE,
            check=_check_namespace,
        ),
        replace(records.SUBJECT_FIELD, help=gettext_lazy("Used when people share one namespace.")),
        records.TEXT_FIELD,
        records.TIME_FIELD,
    ],
    Index,
)
