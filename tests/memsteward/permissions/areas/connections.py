"""Connections to other stores, and their part in privacy requests."""

from tests.memsteward.permissions.table import ADMINS, FOREIGN, OFFICERS, READERS, Row, form
from tests.outside import connect, errand_of, sent
from tests.world import ok
from workflows.exchange.connections import scans, setup

MANUAL = {"name": "Paper", "kind": "manual", "settings": {"instructions": "Ask"}}
TYPED = {"name": "Paper", "settings.instructions": "Ask"}
LEAVE = {"decision": "leave"}
NOTE = {"note": "Done"}

API = {
    "GET connection_kinds": Row(READERS),
    "GET connections": Row(READERS),
    "POST connections": Row(ADMINS, 201, body=MANUAL),
    "GET connection": Row(READERS, target="idle"),
    "PATCH connection": Row(ADMINS, target="idle", body={"name": "Old"}),
    "DELETE connection": Row(ADMINS, 204, "idle"),
    "POST try_connection": Row(ADMINS, target="idle"),
    "POST renew_connection_secret": Row(ADMINS, target="webhook"),
    "POST scan_connection": Row(ADMINS, 202, "idle"),
    "POST import_connection": Row(ADMINS, 202, "idle"),
    "GET passes": Row(READERS, target="idle"),
    "GET pass": Row(READERS, target="pass"),
    "POST stop_pass": Row(ADMINS, target="pass"),
    "GET flags": Row(READERS, target="pass"),
    "GET export_flags": Row(READERS, target="pass"),
    "GET errands": Row(OFFICERS | {"auditor"}, target="request"),
    "POST retry_errand": Row(OFFICERS, target="errand"),
    "POST decide_errand": Row(OFFICERS, target="undecided", body=LEAVE),
    "POST confirm_errand": Row(OFFICERS, target="errand", body=NOTE),
}

CONSOLE = {
    "GET connections": Row(READERS),
    "GET connection_kinds": Row(ADMINS),
    "GET new_connection": Row(ADMINS, target="kind", shown=FOREIGN),
    "POST new_connection": Row(ADMINS, 302, "kind", body=TYPED, shown=FOREIGN),
    "GET connection": Row(READERS, target="manual"),
    **form("edit_connection", ADMINS, TYPED, target="manual"),
    **form("try_connection", ADMINS, {}, target="idle"),
    **form("renew_connection_secret", ADMINS, {}, 200, "webhook"),
    **form("remove_connection", ADMINS, {}, target="idle"),
    **form("scan_connection", ADMINS, {"stale_days": 30}, target="idle"),
    **form("import_connection", ADMINS, {"purpose": "billing"}, target="idle"),
    "GET pass": Row(READERS, target="pass"),
    "POST stop_pass": Row(ADMINS, 302, "pass"),
    "GET export_flags": Row(READERS, target="pass"),
    "POST retry_errand": Row(OFFICERS, 302, "errand"),
    **form("decide_errand", OFFICERS, LEAVE, target="undecided"),
    **form("confirm_errand", OFFICERS, NOTE, target="errand"),
}


def scene(acme, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    manual = ok(acme.admin.post("/connections", MANUAL | {"name": "Archive"}))["id"]
    request_id = sent(acme, "access")
    acme.agent.remember("Likes tea", "memories", key="langgraph/dora/~/1")
    errands = acme.compliance.results(f"/privacy-requests/{sent(acme, 'access', 'dora')}/errands")
    idle, busy = (setup.add_connection(acme.system, name, "sample", {}).id for name in ("Idle", "Busy"))
    return {
        "kind": "manual",
        "manual": manual,
        "idle": idle,
        "webhook": connect(acme, "webhook", url="http://127.0.0.1:9/never-called"),
        "pass": scans.start_scan(acme.system, busy).id,
        "request": request_id,
        "undecided": next(each["id"] for each in errands if each["kind"] == "misfiled"),
        "errand": errand_of(acme, request_id)["id"],
    }
