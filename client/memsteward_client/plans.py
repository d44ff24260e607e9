"""Calls as plans, which do no I/O, so that the blocking and the async client share every one of them.

A plan is a generator. It yields a `Request` and is sent the reply's JSON, or has the error thrown in; it
yields a number to wait that many seconds.
"""

import math
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qsl, quote, urlsplit

from memsteward_client.parsing import parse

T = TypeVar("T")

NO_RESULTS: dict[str, Any] = {"results": [], "next": None}


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: Mapping[str, Any] | None = field(default=None, repr=False)
    query: Mapping[str, Any] = field(default_factory=dict, repr=False)  # None leaves a parameter out
    idempotency_key: str | None = None  # a POST gets a random one by default
    repeatable: bool = False  # a POST that does no harm if it runs twice, and so needs no key
    in_outage: Any = None  # the reply that a client which carries on makes do with


Plan = Generator[Request | float, Any, T]


@dataclass(frozen=True)
class Pages(Generic[T]):
    shape: type[T]
    request: Request

    def fetch(self) -> Plan[tuple[list[T], "Pages[T] | None"]]:
        """Return one page, and the rest."""
        reply = yield self.request
        items = [parse(self.shape, each) for each in reply["results"]]
        if not reply["next"]:
            return items, None
        # Only the link's query is used: behind a proxy its host may not be one to send the key to.
        query = dict(parse_qsl(urlsplit(reply["next"]).query))
        return items, replace(self, request=replace(self.request, query=query, in_outage=None))

    def everything(self, up_to: float = math.inf) -> Plan[list[T]]:
        items, rest = yield from self.fetch()
        while rest and len(items) < up_to:
            more, rest = yield from rest.fetch()
            items += more
        return items


def ask(shape: type[T], request: Request) -> Plan[T]:
    return parse(shape, (yield request))


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def route(*segments: str) -> str:
    """Join a path in which no id, however odd, can lead to another route."""
    if any(segment in {"", ".", "..", None} for segment in segments):
        raise ValueError("An id cannot be empty, or consist of dots.")
    return "/".join(quote(str(segment), safe="") for segment in segments)
