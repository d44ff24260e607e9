"""Privacy requests."""

from django.utils import timezone

from tests.memsteward.permissions.table import AGENTS, ALICE, BOBS_KEY, OFFICERS, PEOPLE, Row, form
from tests.workflows.compliance.privacy.desk import Desk
from tests.world import ok

READERS = OFFICERS | {"auditor"}
TODAY = timezone.now().date().isoformat()
WHY = {"reason": "Because"}
PARTICULARS = {"regime": "ccpa", "received_on": TODAY}
SETTINGS = {
    "regime": "gdpr",
    "time_zone": "UTC",
    "grace_hours": 1,
    "backup_days": 1,
    "download_days": 1,
    "record_months": 24,
}
STEPS = {
    "approve": ("open", {}),
    "acknowledge": ("open", {"on": TODAY}),
    "identity": ("open", {"method": "Called back", "on": TODAY}),
    "ask": ("open", {"question": "Which?"}),
    "extend": ("open", WHY),
    "notes": ("open", {"note": "Noted"}),
    "complete": ("correction", {"answer": "Done"}),
    "lift": ("restriction", WHY | {"days": 7}),
    "refuse": ("open", WHY | {"ground": "excessive"}),
}
ANSWER = {"answer": "That one", "on": TODAY}

API = {
    "GET requests": Row(AGENTS | READERS),
    "POST requests": Row(AGENTS | OFFICERS, 201, body=ALICE | {"type": "access"}, hidden=BOBS_KEY),
    "GET export_register": Row(READERS),
    "GET desk_settings": Row(READERS),
    "PATCH desk_settings": Row(OFFICERS, body=SETTINGS),
    "GET request": Row(AGENTS | READERS, target="open"),
    "GET request staffs": Row(AGENTS | READERS, target="correction", hidden=AGENTS),
    "PATCH request": Row(OFFICERS, target="open", body=PARTICULARS),
    **{
        f"POST request_{name}": Row(OFFICERS, 200, target, body=body)
        for name, (target, body) in STEPS.items()
    },
    "POST request_clarify": Row(AGENTS | OFFICERS, target="asked", body=ANSWER),
    "POST request_cancel": Row(AGENTS | OFFICERS, target="open"),
    "POST request_send_again": Row(OFFICERS, 409, "open"),
    "POST request_sent_by_hand": Row(OFFICERS, 409, "open"),
    "POST request_release": Row(OFFICERS, target="access"),
    "GET request_package": Row(AGENTS | OFFICERS, target="portability", hidden=AGENTS),
    "GET mentions": Row(OFFICERS, target="access"),
    "POST leave_out_mentions": Row(OFFICERS, target="access"),
    "POST decide_mention": Row(OFFICERS, target="access mention", body={"decision": "include"}),
    "GET request_memories": Row(OFFICERS, target="correction"),
    "PATCH request_memory": Row(OFFICERS, target="correction memory", body={"text": "Likes coffee"}),
    "DELETE request_memory": Row(OFFICERS, 204, "correction memory"),
}

CONSOLE = {
    **form("requests", READERS, {"query": "alice"}, 200),
    **form("new_request", OFFICERS, ALICE | PARTICULARS | {"type": "access"}),
    **form("export_register", READERS, {"query": "alice"}, 200),
    "GET desk_settings": Row(READERS),
    "POST desk_settings": Row(OFFICERS, 302, body=SETTINGS),
    **{
        f"GET request {each}": Row(READERS, target=each)
        for each in ("open", "access", "portability", "correction", "restriction")
    },
    **{
        key: row
        for name, (target, body) in (
            STEPS
            | {"amend": ("open", PARTICULARS), "clarify": ("asked", ANSWER), "cancel": ("open", WHY)}
            | {"proof": ("open", WHY | {"on": TODAY})}
        ).items()
        for key, row in form(f"request_{name}", OFFICERS, body, target=target).items()
    },
    **form("request_send_again", OFFICERS, {}, 400, "open"),
    **form("request_sent_by_hand", OFFICERS, {}, 400, "open"),
    "POST request_release": Row(OFFICERS, 302, "access"),
    "POST request_package": Row(OFFICERS, target="portability"),
    "GET mentions": Row(OFFICERS, target="access"),
    "POST leave_out_mentions": Row(OFFICERS, 302, "access"),
    **form("decide_mention", OFFICERS, {"decision": "redact", "hide": "Monday"}, target="access mention"),
    **form("request_memories", OFFICERS, {"query": "tea"}, 200, "correction"),
    **form("request_correct", OFFICERS, {"text": "Likes coffee"}, target="correction memory"),
    **form("request_remove", OFFICERS, {}, target="correction memory"),
}

PORTAL = {
    "GET data": Row(PEOPLE),
    "POST download_access": Row(PEOPLE),
    "POST download_portability": Row(PEOPLE),
    **form("ask_for_access", PEOPLE, {}),
    **form("ask_for_correction", PEOPLE, {"details": "My age"}),
    **form("ask_for_restriction", PEOPLE, {}),
    **form("ask_for_objection", PEOPLE, {"purposes": "billing"}),
    **form("request", PEOPLE, ANSWER, target="asked"),
    "POST request_package": Row(PEOPLE, target="portability"),
    "POST request_cancel": Row(PEOPLE, 302, "open"),
    "POST request_lift": Row(PEOPLE, 302, "restriction"),
}


def scene(acme, settings):
    desk, memory = Desk(acme), acme.agent.remember("Likes tea")
    acme.share("Alice runs the Monday meeting", subject="bob")
    filed = {
        name: ok(acme.agent.post("/privacy-requests", ALICE | {"type": "access", "received_on": TODAY}))["id"]
        for name in ("open", "asked")
    }
    desk.do(filed["asked"], "ask", question="Which?")
    desk.configure(contact="privacy@acme.example")
    ran = {
        kind: desk.run(kind, details="Please")
        for kind in ("access", "portability", "correction", "restriction")
    }
    (mention,) = desk.api.results(f"/privacy-requests/{ran['access']}/mentions")
    desk.do(ran["access"], "mentions/leave-out")
    desk.ask_for_access("alice", ran["correction"])
    return filed | ran | {"memory": memory, "mention": mention["id"]}
