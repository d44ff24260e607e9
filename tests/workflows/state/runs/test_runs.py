import json
from datetime import timedelta
from functools import partial

import pytest

from tests.workflows.state.runs.tasks import Task
from tests.world import SECRET, at_once, ok, refusal, turned_back, words, work
from workflows.models.runs import Run, Step, ToolCall
from workflows.replay import replay


def test_another_process_resumes_from_the_checkpoint_and_one_of_two_writers_wins(acme):
    first = Task(
        acme.agent, external_id="temporal/wf-7", resource="Okapi dashboard", correlation_id="ticket-7"
    )
    ok(first.step("look_up", output={"role": "analyst"}, checkpoint={"next": "grant", "token": SECRET}))
    ok(first.step("grant", status="running"))

    second = Task(acme.agent, external_id="temporal/wf-7")
    resumed = second.run
    assert resumed["id"] == first.id != Task(acme.agent, external_id="temporal/wf-7", subject="bob").id
    assert (resumed["status"], resumed["actor"], resumed["current_step"]) == ("running", "alice", "grant")
    assert (resumed["checkpoint"], resumed["redacted"]) == ({"next": "grant", "token": "[secret]"}, True)
    assert resumed["completed_steps"] == ["look_up"]
    listed = acme.agent.results("/runs", external_id="temporal/wf-7", subject="alice", status="running")
    assert [run["id"] for run in listed] == [first.id]

    replies = at_once(partial(first.step, "grant"), partial(second.step, "grant"))
    assert [refusal(reply) for reply in replies if reply.status_code != 200] == [(409, "stale_version")]
    first.read()
    assert refusal(first.step("grant")) == (409, "step_completed")
    assert refusal(first.step("Alice’s step")) == (400, "invalid")
    done = ok(first.change(status="completed", result={"granted": True}))
    assert (done["result"], done["current_step"], done["compensations"]) == ({"granted": True}, "", [])

    trail = acme.events(correlation_id="ticket-7")
    assert [(event["action"], event["result"]) for event in trail if event["action"] != "run.read"] == [
        ("run.started", "ok"),
        ("run.moved", "running"),
        ("run.step", "completed"),
        ("run.step", "running"),
        ("run.step", "completed"),
        ("run.moved", "completed"),
    ]
    assert "Okapi" not in json.dumps(trail)


def test_only_the_stated_transitions_are_taken(acme):
    task = Task(acme.agent, max_retries=2)
    assert refusal(task.change(status="completed", result="early")) == (409, "invalid_transition")
    assert (task.read()["status"], task.run["result"]) == ("pending", None)
    ok(task.change(status="waiting"))
    assert refusal(task.change(status="completed")) == (409, "invalid_transition")
    assert ok(task.step("fetch", status="failed", error="Timeout"))["last_error"] == "Timeout"
    assert ok(task.step("fetch", status="running"))["steps"][0]["attempts"] == 2

    ok(task.change(status="failed"))
    assert refusal(task.step("fetch")) == refusal(task.change(checkpoint=1)) == (409, "run_finished")
    assert refusal(task.change(status="failed")) == (409, "invalid_transition")
    assert ok(task.change(status="running"))["retries"] == 2
    assert refusal(task.step("fetch", status="running")) == (409, "retries_exhausted")
    ok(task.change(status="cancelled"))
    for status in Run.Status.values:
        assert refusal(task.change(status=status)) == (409, "invalid_transition")


@pytest.mark.replays("run.cancelled")
def test_a_cancelled_run_is_undone_last_step_first_and_stays_cancelled_through_a_restore(acme):
    task = Task(acme.agent)
    ok(task.step("reserve", compensation={"tool": "release"}))
    ok(task.step("notify"))
    ok(task.step("charge", status="running", compensation={"tool": "refund"}))
    assert refusal(task.undo("charge")) == (409, "invalid_transition")
    with turned_back():
        owed = ok(acme.agent.post(f"{task.path}/cancel"))["compensations"]
    replay()
    assert [(each["step"], each["compensation"]["tool"]) for each in owed] == [
        ("charge", "refund"),
        ("reserve", "release"),
    ]
    assert task.read()["compensations"] == owed

    assert refusal(task.call({"tool": "charge"})) == (409, "run_finished")
    ok(task.call({"tool": "refund"}, undoes="charge"))
    assert refusal(task.undo("reserve")) == (409, "compensation_out_of_order")
    ok(task.undo("charge", status="failed", error="Gateway down"))
    ok(task.undo("reserve"))
    assert [run["id"] for run in acme.admin.results("/runs", status="stuck")] == [task.id]
    admin = acme.console("admin")
    assert "Could not be undone I undid it by hand" in words(admin.get(f"/console/workflows/{task.id}"))
    admin.post(f"/console/workflows/{task.id}/undone", {"step": "charge"})
    assert [each["status"] for each in task.read()["compensations"]] == ["done", "done"]
    assert refusal(task.undo("charge")) == (409, "compensation_done")
    assert acme.admin.results("/runs", status="stuck") == []


def test_timeout_and_retention_hold_with_no_worker(acme, clock):
    task, nobodys = (
        Task(acme.agent, timeout_seconds=60, external_id="wf-1"),
        Task(acme.agent, subject=None, checkpoint="Shared"),
    )
    ok(task.step("reserve", compensation="release"))
    call = ok(acme.agent.post("/tool-calls", {"tool": "search", "subject": "alice"}))
    clock.shift(61)
    assert refusal(task.step("charge")) == (409, "run_timed_out")
    assert (task.read()["status"], task.run["timed_out"], len(task.run["compensations"])) == (
        "failed",
        True,
        1,
    )
    assert [run["id"] for run in acme.agent.results("/runs", status="failed")] == [task.id]
    assert refusal(task.change(status="running")) == (409, "run_timed_out")
    work()
    assert [event["result"] for event in acme.events(action="run.moved")] == ["running", "timed_out"]
    assert ok(task.change(status="running", timeout_seconds=60))["timed_out"] is False

    clock.shift(timedelta(days=91))
    assert acme.agent.get(task.path).status_code == 404
    assert acme.agent.get(f"/tool-calls/{call['id']}").status_code == 404
    assert ok(acme.auditor.get(nobodys.path))["checkpoint"] == "Shared"
    again = Task(acme.agent, external_id="wf-1")
    work()
    with acme.entered():
        assert {str(run.id) for run in Run.objects.all()} == {nobodys.id, again.id}
        assert not Step.objects.exists()
        assert not ToolCall.objects.exists()


def test_stuck_runs_come_first_and_staff_need_a_grant_for_content(acme, clock):
    stalled, asleep = (
        Task(acme.agent, workflow="stalled", resource="Okapi"),
        Task(acme.agent, workflow="asleep"),
    )
    ok(stalled.step("fetch", status="failed", error="Okapi is down", checkpoint={"on": "Okapi"}))
    ok(asleep.change(status="waiting"))
    approved, unanswered = Task(acme.agent, workflow="approved"), Task(acme.agent, workflow="unanswered")
    ok(unanswered.ask({"tool": "grant", "resource": "sales"}))
    ok(acme.admin.decide(ok(approved.ask({"tool": "grant", "resource": "sales"}))))
    clock.shift(timedelta(minutes=61))
    Task(acme.agent, workflow="fresh")
    assert {run["workflow"] for run in acme.admin.results("/runs", status="stuck")} == {"stalled", "approved"}
    admin = acme.console("admin")
    page = words(admin.get("/console/workflows"))
    assert page.index("stalled No word from the agent") < page.index("fresh") < page.index("asleep")

    def seen():
        return admin.get(f"/console/workflows/{stalled.id}").text + acme.admin.get(stalled.path).text

    assert "Okapi" not in seen()
    assert "reported that <code>fetch</code> failed in this run" in seen()
    ok(
        acme.admin.post(
            "/access-grants", {"subject": "alice", "purpose": "support", "reason": "Her ticket 7"}
        )
    )
    assert seen().count("Okapi is down") == 4
    assert len(acme.events(action="staff.looked")) == 2
