from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from memsteward_client.plans import Plan, Request, ask, given, route
from memsteward_client.types import Kind, Recollection, Scope, Trace

_NOTHING: dict[str, Any] = {
    "trace_id": None,
    "results": [],
    "standing": [],
    "waiting": 0,
    "mode": "unavailable",
}


class Narrowing(TypedDict, total=False):
    limit: int | None  # 10 by default, and up to 100
    max_tokens: int | None
    min_score: float | None
    standing: bool | None  # False leaves out what is supplied whatever the query
    purpose: str | None
    tags: Sequence[str] | None
    kind: Kind | Sequence[Kind] | None
    scope: Scope | Sequence[Scope] | None
    team: str | None
    key_prefix: str | None
    or_key_outside: str | None  # widens key_prefix to all that have no key, or one that does not start so
    metadata: Mapping[str, Any] | None  # field to value, or to a dict of eq, ne, in, gt, gte, lt, lte
    value: Mapping[str, Any] | None  # likewise


def recall(subject: str | None, query: str, **narrowing: Unpack[Narrowing]) -> Plan[Recollection]:
    """Search the person's memories and the approved shared ones, by meaning and by keyword."""
    body = given(subject=subject, query=query, **narrowing)
    return ask(Recollection, Request("POST", "recall", body, repeatable=True, in_outage=_NOTHING))


def trace(trace_id: str) -> Plan[Trace]:
    """What a recall supplied or left out, and why."""
    return ask(Trace, Request("GET", route("traces", trace_id)))


def report_answer(
    trace_id: str | None,
    *,
    answer_id: str | None = None,
    used: Sequence[str] | None = None,
    rating: Literal["helpful", "unhelpful"] | None = None,
) -> Plan[None]:
    """Tie a recall to the answer built from it. A recall in an outage has no trace, and nothing to report."""
    if trace_id is not None:
        body = given(answer_id=answer_id, used=used, rating=rating)
        yield Request("POST", route("traces", trace_id, "answer"), body, in_outage={})
