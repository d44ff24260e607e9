from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

from memsteward_client.plans import Plan, Request, ask, given
from memsteward_client.state_types import Context, Strategy

_NOTHING: dict[str, Any] = {"text": "", "tokens": 0, "trace_id": None, "sections": [], "dropped": []}


class Passage(TypedDict):
    text: str
    source: str


class Contents(TypedDict, total=False):
    max_tokens: int | None
    strategy: Strategy | None
    last: int | None  # turns in the window
    passages: Sequence[Passage] | None  # what you have retrieved, best first
    include_query: bool | None  # False if you send the query as a message of its own
    purpose: str | None
    limit: int | None  # relevant memories
    tags: Sequence[str] | None


def context(
    subject: str | None,
    query: str,
    *,
    session_id: str | None = None,
    run_id: str | None = None,
    **contents: Unpack[Contents],
) -> Plan[Context]:
    """Assemble memories, history, the run's state and passages into one text, within a token budget."""
    body = given(subject=subject, query=query, session=session_id, run=run_id, **contents)
    return ask(Context, Request("POST", "context", body, in_outage=_NOTHING))
