"""A Pinecone index, with a namespace per person or a metadata field that says whose a record is."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.errors import Invalid
from governance.outbound import Unreachable
from workflows.connections.stores import http, records
from workflows.connections.stores.protocol import Cursor, Item, Kind, Missing, Page, Setting, Settings
from workflows.connections.stores.records import PERSON

API_VERSION = "2026-10"
DEFAULT_NAMESPACE = "__default__"
_PAGE_SIZE = 50  # records come with their vectors, and their ids go into a URL


def _check_namespace(pattern: str) -> None:
    if pattern.count(PERSON) > 1:
        raise Invalid("namespace", _("Use %s at most once.") % PERSON)


@dataclass(frozen=True, repr=False)
class Index:
    settings: Settings

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        with http.understanding():
            if self._by_namespace:
                return self._everyone(cursor) if subject is None else self._listed(self._of(subject), cursor)
            if subject is None:
                return self._listed(self.settings["namespace"], cursor)
            body = self._theirs(subject) | _without_none(limit=_PAGE_SIZE, paginationToken=cursor)
            reply = self._call("POST", "/vectors/fetch_by_metadata", json=body)
            return Page(self._items(reply, self.settings["namespace"]), _token(reply))

    def delete(self, subject: str) -> None:
        whole = self._by_namespace
        body = {"namespace": self._of(subject), "deleteAll": True} if whole else self._theirs(subject)
        with suppress(Missing):  # an emptied namespace ceases to exist
            self._call("POST", "/vectors/delete", json=body)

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
        query = _without_none(namespace=namespace, limit=_PAGE_SIZE, paginationToken=token)
        reply = self._call("GET", "/vectors/list", params=query)
        ids = [each["id"] for each in http.listed(_part(reply, "vectors") or [])]
        fetched = ids and self._call("GET", "/vectors/fetch", params={"namespace": namespace, "ids": ids})
        return Page(self._items(fetched, namespace) if ids else [], _token(reply))

    def _items(self, reply: Any, namespace: str) -> list[Item]:
        items = [
            records.item_from(name, each.get("metadata") or {}, self.settings)
            for name, each in (_part(reply, "vectors") or {}).items()
        ]
        if not self._by_namespace:
            return items
        return [
            replace(each, id=f"{namespace}/{each.id}", subject=self._person_in(namespace)) for each in items
        ]

    def _theirs(self, subject: str) -> dict[str, Any]:
        field = self.settings["subject_field"]
        either = [{field: {"$eq": each}} for each in records.spellings(subject)]
        return {"namespace": self.settings["namespace"], "filter": {"$or": either}}

    def _of(self, subject: str) -> str:
        namespace = self.settings["namespace"].replace(PERSON, subject)
        if namespace == DEFAULT_NAMESPACE:
            raise Unreachable(_("This id names Pinecone’s default namespace, which is no one’s own."))
        return namespace

    def _person_in(self, namespace: str) -> str | None:
        before, _person, after = self.settings["namespace"].partition(PERSON)
        fits = namespace.startswith(before) and namespace.endswith(after) and namespace != DEFAULT_NAMESPACE
        return (namespace[len(before) : len(namespace) - len(after)] or None) if fits else None

    @property
    def _by_namespace(self) -> bool:
        return PERSON in self.settings["namespace"]

    def _call(self, method: str, path: str, **request: Any) -> Any:
        headers = {"Api-Key": self.settings["api_key"], "X-Pinecone-Api-Version": API_VERSION}
        return http.Server(self.settings["url"], headers).call(method, path, **request)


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
