"""Aliases, merging, and a request's candidates."""

from tests.memsteward.permissions.table import AGENTS, ALICE, BOBS_KEY, OFFICERS, Row, form
from tests.workflows.compliance.erasure.scene import id_of
from tests.workflows.compliance.privacy.desk import Desk
from tests.workflows.people.linking import alias
from tests.world import ok

LINKERS = (AGENTS - BOBS_KEY) | OFFICERS
PAIR = {"subject": "carol", "into": "dora"}

API = {
    "POST aliases": Row(LINKERS, 201, body=ALICE | {"alias": "a@example.com", "type": "email"}),
    "DELETE alias": Row(LINKERS, 204, "alias"),
    "POST merge": Row(LINKERS, body=PAIR, hidden={"foreign_agent"}),
    "POST merge_preview": Row(LINKERS, body=PAIR, hidden={"foreign_agent"}),
    "POST decide_candidate": Row(OFFICERS, target="request candidate", body={"decision": "picked"}),
    "POST request_dismiss_candidates": Row(OFFICERS, target="request"),
    "POST request_ask_for_proof": Row(OFFICERS, target="request", body={"reason": "A bill"}),
}

CONSOLE = {
    **form("add_alias", OFFICERS, {"alias": "crm-1", "type": "id"}, target="carol"),
    **form("remove_alias", OFFICERS, {}, target="carol alias"),
    **form("choose_merge", OFFICERS, {"other": "dora"}, target="carol"),
    **form("merge", OFFICERS, {"may_delete": 0}, target="carol dora"),
    **form("pick_candidate", OFFICERS, {}, target="request candidate"),
    "POST dismiss_candidate": Row(OFFICERS, 302, "request candidate"),
    "POST dismiss_candidates": Row(OFFICERS, 302, "request"),
}


def scene(acme, settings):
    for name in ("carol", "dora"):
        acme.agent.remember("Likes tea", name)
    desk = Desk(acme)
    request = desk.file("access", "Carol")
    return {
        "carol": id_of(acme, "carol"),
        "dora": id_of(acme, "dora"),
        "alias": ok(alias(acme.agent, "carol", "c@example.com"))["id"],
        "request": request,
        "candidate": desk.read(request)["candidates"][0]["id"],
    }
