from collections.abc import Sequence
from datetime import datetime
from typing import Any, Required, TypedDict, Unpack

from memsteward_client.parsing import parse
from memsteward_client.plans import Pages, Plan, Request, ask, given, route
from memsteward_client.state_types import History, Role, Session, Strategy, Turn


class TurnDetails(TypedDict, total=False):
    item: Any  # your framework's own form of the turn, which is never trimmed
    tool: str | None
    ref: str | None  # where you keep an output that is too large to send
    citations: Sequence[str] | None
    approval_id: str | None
    said_at: datetime | None


class NewTurn(TurnDetails, total=False):
    role: Required[Role]
    content: str


def open_session(
    subject: str | None, name: str | None = None, *, purpose: str | None = None, clean: bool | None = None
) -> Plan[Session]:
    """Start one, or take up the person's session of this name. A clean one uses and learns no memory."""
    return ask(
        Session, Request("POST", "sessions", given(subject=subject, name=name, purpose=purpose, clean=clean))
    )


def sessions(subject: str | None, *, name: str | None = None) -> Pages[Session]:
    return Pages(Session, Request("GET", "sessions", query={"subject": subject, "name": name}))


def find_session(subject: str | None, name: str) -> Plan[Session | None]:
    """Return the session that `open_session` would take up, without starting one."""
    named = yield from sessions(subject, name=name).everything()
    return next((session for session in named if session.ended_at is None), None)


def add_turn(session_id: str, role: Role, content: str = "", **details: Unpack[TurnDetails]) -> Plan[Turn]:
    body = given(role=role, content=content, **details)
    return ask(Turn, Request("POST", route("sessions", session_id, "turns"), body))


def add_turns(session_id: str, turns: Sequence[NewTurn]) -> Plan[list[Turn]]:
    """Add all of them, with nothing in between, or none."""
    reply = yield Request("POST", route("sessions", session_id, "turns", "batch"), {"turns": list(turns)})
    return [parse(Turn, each) for each in reply["turns"]]


def pop_turn(session_id: str) -> Plan[Turn | None]:
    reply = yield Request("POST", route("sessions", session_id, "turns", "pop"))
    return parse(Turn, reply["turn"]) if reply["turn"] else None


def history(session_id: str, *, strategy: Strategy | None = None, last: int | None = None) -> Plan[History]:
    """Oldest first: all turns, the `last` ones, or those with a summary of the rest."""
    query = {"strategy": strategy, "last": last}
    return ask(History, Request("GET", route("sessions", session_id, "history"), query=query))


def session_values(session_id: str) -> Plan[dict[str, Any]]:
    reply = yield Request("GET", route("sessions", session_id, "values"))
    return {each["name"]: each["value"] for each in reply["values"]}


def set_session_value(session_id: str, name: str, value: Any) -> Plan[None]:
    """Note something that holds for this session only."""
    yield Request("PUT", route("sessions", session_id, "values"), {"name": name, "value": value})


def remove_session_value(session_id: str, name: str) -> Plan[None]:
    yield Request("DELETE", route("sessions", session_id, "values"), query={"name": name})


def end_session(session_id: str, *, extract: bool = False) -> Plan[Session]:
    """With `extract`, what the person said is offered to admission."""
    return ask(Session, Request("POST", route("sessions", session_id, "end"), {"extract": extract}))


def clear_session(session_id: str) -> Plan[None]:
    yield Request("DELETE", route("sessions", session_id))
