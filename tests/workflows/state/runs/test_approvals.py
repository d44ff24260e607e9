from datetime import timedelta
from functools import partial

import pytest

from tests.workflows.state.runs.tasks import Task
from tests.world import SECRET, at_once, ok, refusal, turned_back, words, work
from workflows.replay import replay

GRANT = {"tool": "grant_access", "resource": "Okapi dashboard", "arguments": {"role": "viewer", "days": 3}}


def rule(acme, tool, effect, **fields):
    return ok(acme.admin.request("PUT", "/tool-rules", {"tool": tool, "effect": effect, **fields}))


def test_an_approval_lets_exactly_its_action_through_exactly_once(acme):
    rule(acme, "grant_*", "approval_required", team="support")
    task = Task(acme.agent, correlation_id="ticket-7")
    assert refusal(task.call(GRANT)) == (403, "approval_required")
    approval = ok(task.ask(GRANT, note="She asked for it"))
    assert ok(task.ask(GRANT))["id"] == approval["id"]
    assert (task.read()["status"], task.run["approval_status"]) == ("waiting", "pending")
    assert refusal(task.call(GRANT, approval)) == (409, "approval_pending")

    (review,) = acme.reviewer.results("/reviews", kind="action", agent="helper")
    assert {name: review["action"][name] for name in GRANT} == GRANT
    assert refusal(acme.reviewer.decide(review | {"digest": "0" * 64})) == (409, "review_changed")
    assert ok(acme.reviewer.decide(review))["action"]["resource"] is None
    for other in [
        {"tool": "grant_admin"},
        {"resource": "Payroll"},
        {"arguments": {"role": "owner", "days": 3}},
    ]:
        assert refusal(task.call(GRANT | other, approval)) == (409, "approval_mismatch")
    assert refusal(Task(acme.agent).call(GRANT, approval)) == (409, "approval_mismatch")

    reordered = GRANT | {"arguments": {"days": 3, "role": "viewer"}}
    replies = at_once(*[partial(task.call, reordered, approval)] * 4)
    (call,) = [reply.json() for reply in replies if reply.status_code == 201]
    assert [refusal(reply) for reply in replies if reply.status_code != 201] == [(409, "approval_used")] * 3
    ok(
        acme.agent.post(
            f"/tool-calls/{call['id']}/result", {"status": "succeeded", "output": {"key": SECRET}}
        )
    )
    assert ok(acme.agent.get(f"/tool-calls/{call['id']}"))["output"] == {"key": "[secret]"}
    assert refusal(acme.agent.post(f"/tool-calls/{call['id']}/result", {"status": "failed"}))[0] == 409
    run = task.read()
    assert (run["status"], run["approval_status"], run["approvals"][0]["call_id"]) == (
        "running",
        "used",
        call["id"],
    )

    trail = [e for e in acme.events(correlation_id="ticket-7") if e["approval_id"] == approval["id"]]
    assert {event["tool_name"] for event in trail} == {"grant_access", "grant_admin"}
    sequence = [event for event in trail if event["action"] not in {"tool.refused", "tool.read"}]
    assert [event["action"] for event in sequence] == [
        "approval.requested",
        "approval.shown",
        "approval.granted",
        "tool.called",
        "tool.finished",
    ]
    assert sequence[2]["actor_id"] == run["reviewer"]


@pytest.mark.replays("approval.used", "tool_rule.changed")
def test_no_restore_makes_an_approval_good_again_or_lifts_a_rule(acme):
    task = Task(acme.agent)
    approval = ok(task.ask(GRANT))
    ok(acme.admin.decide(approval))
    with turned_back():
        ok(task.call(GRANT, approval))
        rule(acme, "shell", "deny", agent="helper")
    replay()
    assert refusal(task.call(GRANT, approval)) == (409, "approval_used")
    assert refusal(task.call({"tool": "shell"})) == (403, "tool_denied")


def test_no_one_decides_what_was_asked_by_or_for_them(acme):
    ok(acme.admin.patch("/tenant", {"self_approval": True}))
    for run in [
        {"subject": "ada"},
        {"actor": "ada"},
        {"subject": None, "actor": acme.email("admin").upper()},
    ]:
        approval = ok(Task(acme.agent, **run).ask(GRANT))
        for verb in ("approve", "reject"):
            assert refusal(acme.admin.decide(approval, verb)) == (403, "own_proposal")
    assert "Someone else has to decide it" in words(acme.console("admin").get("/console/reviews"))
    assert acme.reviewer.decide(approval).status_code == 404
    assert acme.agent.decide(approval).status_code == 403

    draft = ok(acme.admin.post("/policy/versions", {"rules": {"tenant_approvers": 2}}))
    ok(acme.admin.post(f"/policy/versions/{draft['version']}/activate"))
    assert ok(acme.hire("second", roles=["admin"]).decide(approval))["status"] == "approved"


def test_an_approval_ends_with_its_time_its_run_a_rejection_or_a_denial(acme, clock):
    tasks = late, stale, cancelled, rejected, denied = [Task(acme.agent) for _ in range(5)]
    asked = {task: ok(task.ask(GRANT, expires_in=60 if task in (late, stale) else 600)) for task in tasks}
    for task in (stale, denied):
        ok(acme.admin.decide(asked[task]))
    ok(acme.admin.decide(asked[rejected], "reject", reason="Ask her manager"))
    ok(acme.admin.post(f"{cancelled.path}/cancel"))
    clock.shift(timedelta(seconds=61))

    assert refusal(acme.admin.decide(asked[late])) == (409, "approval_expired")
    assert refusal(acme.admin.decide(asked[cancelled])) == (409, "review_closed")
    assert [refusal(task.call(GRANT, asked[task]))[1] for task in tasks[:4]] == [
        "approval_expired",
        "approval_expired",
        "run_finished",
        "approval_rejected",
    ]
    assert rejected.read()["approvals"][0]["reason"] == "Ask her manager"
    pages = acme.console("admin")
    listed, one = (words(pages.get(f"/console/workflows{path}")) for path in ("", f"/{rejected.id}"))
    for page in (listed, one):
        assert "Rejected, waiting" in page
        assert "Waiting for approval" not in page
    assert "Approved, waiting" in listed
    assert "Approval expired, waiting" in listed
    work()
    assert acme.admin.results("/reviews") == []
    assert [event["approval_id"] for event in acme.events(action="approval.expired")] == [asked[late]["id"]]
    again = ok(late.ask(GRANT))
    assert ok(acme.agent.post(f"/approvals/{again['id']}/withdraw"))["status"] == "withdrawn"
    assert refusal(late.ask(GRANT, arguments={"key": SECRET})) == (400, "secret")

    rule(acme, "grant_access", "deny")
    assert refusal(denied.call(GRANT, asked[denied])) == refusal(denied.ask(GRANT)) == (403, "tool_denied")


def test_the_closest_rule_answers_and_a_call_made_anyway_is_on_record(acme):
    def answer(tool):
        return ok(acme.agent.post("/tool-checks", {"tool": tool}))["decision"]

    assert answer("billing.refund") == "allow"
    everything = rule(acme, "*", "deny")
    rule(acme, "*", "allow", agent="planner")
    rule(acme, "Billing.*", "deny")
    rule(acme, "billing.*", "approval_required", agent="helper")
    rule(acme, "billing.read", "deny")
    rule(acme, "billing.read", "allow")
    tools = "shell", "BILLING.refund", "billing.read", "billing.read_all"
    assert [answer(tool) for tool in tools] == ["deny", "approval_required", "allow", "approval_required"]
    assert len(acme.auditor.results("/tool-rules")) == 5
    for bad in [{"tool": "a*b"}, {"agent": "nobody"}, {"team": "support"}]:
        assert (
            acme.admin.request("PUT", "/tool-rules", {"tool": "a", "effect": "deny"} | bad).status_code == 400
        )

    made = ok(acme.agent.post("/tool-calls", {"tool": "shell", "result": {"status": "succeeded"}}))
    assert (made["breach"], made["status"]) == ("tool_denied", "succeeded")
    trail = words(acme.console("auditor").get("/console/audit"))
    assert "reported calling shell against policy" in trail
    assert "set the rule “Deny” on billing.* for every agent" in trail
    ok(acme.admin.delete(f"/tool-rules/{everything['id']}"))
    assert answer("shell") == "allow"


def test_the_queue_shows_every_argument_and_decides_actions_beside_memories(acme):
    acme.agent.remember("Refunds need a ticket", scope="team", team="support")
    tricky = {"items": [["role", "viewer"]], "role": "<b>owner</b>\u202e"}
    one, two = (ok(Task(acme.agent).ask(GRANT, arguments=tricky)) for _ in range(2))
    admin = acme.console("admin")
    queue = words(admin.get("/console/reviews"))
    assert "asks to call grant_access for alice" in queue
    assert "Okapi" not in queue
    card = words(admin.get(f"/console/reviews/{one['id']}"))
    assert 'role "<b>owner</b>U+202E"' in card
    assert "The agent may have been misled" in card
    assert admin.get(f"/console/reviews/{one['id']}/resubmit").status_code == 404
    decided = admin.post(f"/console/reviews/{one['id']}/approve", {"digest": one["digest"]}, follow=True)
    assert "may do exactly this, once" in words(decided)
    assert "Okapi" not in words(admin.get(f"/console/reviews/{one['id']}"))

    ticked = {"review": [f"{each['id']}:{each['digest']}" for each in acme.admin.results("/reviews")]}
    confirmation = words(admin.post("/console/reviews/decide", ticked))
    assert "Decide 2 proposals" in confirmation
    assert "Okapi dashboard" in confirmation
    admin.post("/console/reviews/decide", ticked | {"verb": "approve"})
    assert ok(acme.agent.get(f"/approvals/{two['id']}"))["status"] == "approved"


def test_a_decision_that_races_a_cancellation_leaves_nothing_usable(acme):
    for _round in range(3):
        task = Task(acme.agent)
        approval = ok(task.ask(GRANT))
        decided, cancelled = at_once(
            partial(acme.admin.decide, approval), partial(acme.agent.post, f"{task.path}/cancel")
        )
        assert (decided.status_code, cancelled.status_code) in {(200, 200), (409, 200)}
        assert task.read()["approval_status"] == "withdrawn"
        assert (task.run["reviewer"] is None) == (decided.status_code == 409)
