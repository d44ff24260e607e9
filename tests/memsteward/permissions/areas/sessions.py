"""Agents' sessions."""

from tests.memsteward.permissions.table import AGENTS, ALICE, BOBS_KEY, PEOPLE, READERS, Row, form
from tests.world import ok

TURN = {"role": "user", "content": "Hi"}
VALUE = {"name": "language", "value": "French"}
ELSEWHERE = {"foreign_admin"}  # who gets a 404; the tenant's own staff are refused, having no grant

API = {
    "POST context": Row(AGENTS, body=ALICE | {"query": "Hi"}, hidden=BOBS_KEY),
    "GET sessions": Row(AGENTS | READERS, query="subject=alice", hidden=BOBS_KEY),
    "POST sessions": Row(AGENTS, 201, body=ALICE, hidden=BOBS_KEY),
    "GET session": Row(AGENTS | READERS, target="session"),
    "DELETE session": Row(AGENTS, 204, "session"),
    "POST end_session": Row(AGENTS, target="session"),
    "GET session_history": Row(AGENTS, target="session"),
    "GET turns": Row(AGENTS | ELSEWHERE, target="session"),
    "POST turns": Row(AGENTS, 201, "session", body=TURN),
    "POST turn_batch": Row(AGENTS, 201, "session", body={"turns": [TURN]}),
    "POST pop_turn": Row(AGENTS, target="session"),
    "GET turn": Row(AGENTS, target="session position"),
    "GET session_values": Row(AGENTS | ELSEWHERE, target="session"),
    "PUT session_values": Row(AGENTS, target="session", body=VALUE),
    "DELETE session_values": Row(AGENTS, 204, "session", query="name=language"),
}

CONSOLE = {"GET sessions": Row(READERS), "GET session": Row(READERS, target="session")}

PORTAL = {
    "GET sessions": Row(PEOPLE),
    "GET session": Row(PEOPLE, target="session"),
    **form("clear_sessions", PEOPLE, {}),
    **form("clear_session", PEOPLE, {}, target="session"),
}


def scene(acme, settings):
    session = ok(acme.agent.post("/sessions", ALICE))["id"]
    ok(acme.agent.post(f"/sessions/{session}/turns", TURN))
    ok(acme.agent.request("PUT", f"/sessions/{session}/values", VALUE))
    return {"session": session, "position": 1}
