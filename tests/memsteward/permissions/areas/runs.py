"""Runs, approvals of actions and tools."""

from tests.memsteward.permissions.table import (
    ADMINS,
    AGENTS,
    ALICE,
    BOBS_KEY,
    DECIDERS,
    FROM_SCENE,
    READERS,
    Row,
    form,
)
from tests.world import ok

RUN = ALICE | {"workflow": "refund", "resource": "Order 7", "checkpoint": "Half way"}
ACT = {"tool": "refund", "resource": "order 7"}
RULE = {"tool": "refund", "effect": "approval_required", "team": "support"}
UNDO = {"step": "reserve"}
DIGEST = {"digest": FROM_SCENE}

# A reviewer reads the action that they are to decide, and who asked for it.
SHOWN = {"Approval_resource", "Approval_arguments", "Approval_note", "Run_actor"}

API = {
    "GET runs": Row(AGENTS | READERS, query="subject=alice", hidden=BOBS_KEY),
    "POST runs": Row(AGENTS, 201, body=RUN, hidden=BOBS_KEY),
    "GET run": Row(AGENTS | READERS, target="run"),
    "PATCH run": Row(AGENTS, target="run", body={"version": 1, "status": "running"}),
    "POST run_steps": Row(AGENTS, target="run", body={"version": 1, "name": "check"}),
    "POST cancel_run": Row(AGENTS | ADMINS, target="run"),
    "POST compensations": Row(AGENTS | ADMINS, target="cancelled", body=UNDO),
    "POST approvals": Row(AGENTS, target="run", body=ACT),
    "GET approval": Row(AGENTS | READERS, target="approval"),
    "POST withdraw_approval": Row(AGENTS, target="approval"),
    "GET review action": Row(DECIDERS, target="approval"),
    "POST approve action": Row(DECIDERS, target="approval", body=DIGEST),
    "POST tool_checks": Row(AGENTS, body={"tool": "search"}),
    "POST tool_calls": Row(AGENTS, 201, body=ALICE | {"tool": "search"}, hidden=BOBS_KEY),
    "GET tool_call": Row(AGENTS | READERS, target="call"),
    "POST tool_result": Row(AGENTS, target="call", body={"status": "succeeded"}),
    "GET tool_rules": Row(READERS),
    "PUT tool_rules": Row(ADMINS, body=RULE),
    "DELETE tool_rule": Row(ADMINS, 204, "rule"),
}

CONSOLE = {
    "GET runs": Row(READERS),
    "GET run": Row(READERS, target="run"),
    **form("cancel_run", ADMINS, {}, target="run"),
    "POST mark_undone": Row(ADMINS, 302, "cancelled", body=UNDO),
    "GET review action": Row(DECIDERS, target="approval"),
    "GET tool_rules": Row(READERS),
    **form("new_tool_rule", ADMINS, RULE | {"tool": "wire"}),
    **form("edit_tool_rule", ADMINS, {"effect": "deny"}, target="rule"),
    **form("remove_tool_rule", ADMINS, {}, target="rule"),
}


def scene(acme, settings):
    rule = ok(acme.admin.request("PUT", "/tool-rules", RULE))
    run, cancelled = (ok(acme.agent.post("/runs", RUN))["id"] for _ in range(2))
    approval = ok(acme.agent.post(f"/runs/{run}/approvals", ACT))
    ok(
        acme.agent.post(
            f"/runs/{cancelled}/steps",
            {
                "version": 1,
                "name": "reserve",
                "output": "Item 4",
                "error": "Too slow",
                "compensation": "release",
            },
        )
    )
    ok(acme.agent.post(f"/runs/{cancelled}/cancel"))
    return {
        "rule": rule["id"],
        "run": run,
        "cancelled": cancelled,
        "approval": approval["id"],
        "digest": approval["digest"],
        "call": ok(acme.agent.post("/tool-calls", {"tool": "search", "run": run, "resource": "Order 7"}))[
            "id"
        ],
    }
