import json
import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict, Unpack

from memsteward_client.parsing import parse
from memsteward_client.plans import NO_RESULTS, Pages, Plan, Request, ask, given, route
from memsteward_client.types import (
    Admission,
    Extraction,
    Kind,
    Memory,
    MemoryConflict,
    Scope,
    SourceType,
    Status,
    Version,
)

PAGE = 200


class Details(TypedDict, total=False):
    """What a memory has besides its text. In a correction, None clears a field."""

    source: SourceType | None  # model_inference by default
    source_ref: str | None
    kind: Kind | None
    key: str | None  # a later write to this key replaces the memory
    value: Any
    confidence: float | None
    standing: bool | None  # supply it whatever the query
    tags: Sequence[str] | None
    metadata: Mapping[str, Any] | None
    observed_at: datetime | None
    expires_at: datetime | None
    derived_from: Sequence[str] | None


def remember(
    subject: str | None,
    text: str,
    *,
    scope: Scope | None = None,
    team: str | None = None,
    purpose: str | None = None,
    idempotency_key: str | None = None,
    **details: Unpack[Details],
) -> Plan[Admission]:
    """Offer a memory to admission. Raises `Rejected` if nothing is kept."""
    body = given(subject=subject, text=text, scope=scope, team=team, purpose=purpose) | _on_the_wire(details)
    dropped = {"outcome": "unavailable", "reasons": [], "memory": {}}
    return _admission((yield Request("POST", "memories", body, {}, idempotency_key, in_outage=dropped)))


def correct(
    memory_id: str, text: str | None = None, *, subject: str | None = None, **details: Unpack[Details]
) -> Plan[Admission]:
    """Make a new version, through admission. What is left out carries over."""
    body = given(subject=subject, text=text) | _on_the_wire(details)
    return _admission((yield Request("PATCH", route("memories", memory_id), body)))


def _on_the_wire(details: Details) -> dict[str, Any]:
    fields: dict[str, Any] = dict(details)
    source = given(type=fields.pop("source", None), ref=fields.pop("source_ref", None))
    return fields | given(source=source or None)


def _admission(reply: dict[str, Any]) -> Admission:
    memory = reply["memory"]
    return parse(
        Admission, reply | {"memory_id": memory.get("id"), "memory": memory if "text" in memory else None}
    )


def memory(memory_id: str) -> Plan[Memory]:
    return ask(Memory, Request("GET", route("memories", memory_id)))


def memories(
    subject: str | None,
    *,
    status: Status | None = None,
    scope: Scope | None = None,
    team: str | None = None,
    kind: Kind | None = None,
    purpose: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Pages[Memory]:
    """The person's active memories, or those of a shared scope, newest first."""
    query = given(subject=subject, status=status, scope=scope, team=team, kind=kind, purpose=purpose)
    return Pages(
        Memory, Request("GET", "memories", query=query | given(since=since, until=until, limit=PAGE))
    )


def keyed(
    subject: str | None,
    *,
    key: str | None = None,
    prefix: str | None = None,
    value: Mapping[str, Any] | None = None,
    purpose: str | None = None,
    page_size: int = PAGE,
) -> Pages[Memory]:
    """The person's memory that has this key, or those whose keys start so, the latest to change first.

    `value` sets conditions on their values, as in `recall`.
    """
    query = given(subject=subject, key=key, prefix=prefix, purpose=purpose, limit=page_size)
    query |= {"value": json.dumps(value)} if value else {}
    # To be told in an outage that a key is free would invite writing over it.
    return Pages(Memory, Request("GET", "memories/keyed", query=query, in_outage=None if key else NO_RESULTS))


def recallable(
    subject: str | None,
    *,
    id: str | None = None,
    key: str | None = None,
    value: Mapping[str, Any] | None = None,
    offset: int = 0,
    limit: float = math.inf,
    **filters: str | None,
) -> Plan[list[Memory]]:
    """What a recall for the person could supply, private and shared. The filters are a recall's."""
    query = given(subject=subject, id=id, key=key, value=json.dumps(value) if value else None, **filters)
    found: list[Memory] = []
    while size := int(min(limit - len(found), PAGE)):
        # In an outage, neither a lookup nor the rest of a list may pass for empty.
        in_outage = None if id or key or found else NO_RESULTS
        portion = {"offset": offset + len(found), "limit": size}
        reply = yield Request("GET", "memories/recallable", query=query | portion, in_outage=in_outage)
        found += [parse(Memory, each) for each in reply["results"]]
        if len(reply["results"]) < size:
            break
    return found


def versions(memory_id: str) -> Pages[Version]:
    """Oldest first."""
    return Pages(Version, Request("GET", route("memories", memory_id, "versions")))


def conflicts(subject: str | None) -> Pages[MemoryConflict]:
    """The open ones."""
    return Pages(MemoryConflict, Request("GET", "conflicts", query={"subject": subject}))


def forget(memory_id: str, *, block_relearning: bool = False) -> Plan[None]:
    yield Request("DELETE", route("memories", memory_id), query={"block_relearning": block_relearning})


def forget_keyed(
    subject: str | None, *, key: str | None = None, prefix: str | None = None, purpose: str | None = None
) -> Plan[int]:
    """Delete by key, also what waits or is paused. Returns how many went."""
    query = given(subject=subject, key=key, prefix=prefix, purpose=purpose)
    return _deleted((yield Request("DELETE", "memories/keyed", query=query)))


def forget_all(subject: str) -> Plan[int]:
    """Delete the person's private memories, for the agent's purposes. Returns how many went."""
    return _deleted((yield Request("DELETE", "memories", query={"subject": subject})))


def _deleted(reply: dict[str, int] | None) -> int:
    return reply["deleted"] if reply else 0


def learn(
    subject: str | None,
    turns: Sequence[Mapping[str, Any]],
    *,
    purpose: str | None = None,
    idempotency_key: str | None = None,
) -> Plan[Extraction]:
    """Hand in turns, each with `role` and `content`. A job offers what the person said to admission."""
    body = given(subject=subject, turns=list(turns), purpose=purpose)
    dropped: dict[str, Any] = {"id": None, "status": "unavailable", "results": []}
    return ask(Extraction, Request("POST", "extractions", body, {}, idempotency_key, in_outage=dropped))


def extraction(extraction_id: str) -> Plan[Extraction]:
    return ask(Extraction, Request("GET", route("extractions", extraction_id)))
