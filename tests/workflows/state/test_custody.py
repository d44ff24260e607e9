"""Sessions and runs under holds, restriction and erasure."""

import inspect
from datetime import timedelta

from tests.workflows.state.runs.tasks import Task
from tests.workflows.state.sessions.chats import opened, said_in, set_value
from tests.world import ok, refusal, work
from workflows import inventory
from workflows.models import contexts, runs, sessions

ACT = {"tool": "book", "resource": "Room okapi"}


def kept(acme):
    """All that the tables of sessions, runs and contexts hold, decrypted."""
    with acme.entered():
        return [
            value
            for table in inventory.tables()
            if inspect.getmodule(table.model) in {sessions, runs, contexts}
            for row in table.model.objects.all()
            for column in table.content
            if (value := getattr(row, column.name))
        ]


def request(acme, kind):
    filed = ok(acme.compliance.post("/privacy-requests", {"subject": "alice", "type": kind}))
    return ok(acme.compliance.post(f"/privacy-requests/{filed['id']}/approve"))


def test_a_hold_keeps_what_was_cleared_overwritten_or_outlived_for_compliance_alone(acme, clock):
    cleared, chat = opened(acme.agent, "cleared words"), opened(acme.agent, "idle words", "popped words")
    ok(set_value(acme.agent, chat, "mood", "first value"))
    task = Task(acme.agent, checkpoint="first checkpoint")
    hold = ok(acme.compliance.post("/holds", {"subject": "alice", "reason": "Litigation"}))

    ok(acme.agent.delete(cleared))
    ok(acme.agent.post(f"{chat}/turns/pop"))
    ok(set_value(acme.agent, chat, "mood", "second value"))
    ok(task.change(checkpoint="second checkpoint", status="cancelled"))
    assert (acme.agent.get(cleared).status_code, said_in(acme.agent, chat)) == (404, ["idle words"])
    assert [each["value"] for each in ok(acme.agent.get(f"{chat}/values"))["values"]] == ["second value"]
    clock.shift(timedelta(days=91))
    work()
    assert acme.agent.get(chat).status_code == acme.agent.get(task.path).status_code == 404
    assert acme.admin.results("/sessions") == acme.admin.results("/runs") == []
    ok(
        acme.compliance.post(
            "/access-grants", {"subject": "alice", "purpose": "support", "reason": "The case"}
        )
    )
    assert [turn["content"] for turn in acme.compliance.results(f"{cleared}/turns")] == ["cleared words"]
    assert ok(acme.compliance.get(task.path))["checkpoint"] == "second checkpoint"
    everything = "cleared words", "idle words", "popped words", "first value", "first checkpoint"
    assert [each for each in everything if each not in str(kept(acme))] == []

    ok(acme.compliance.post(f"/holds/{hold['id']}/release", {"reason": "Settled"}))
    work()
    assert kept(acme) == []


def test_restriction_stops_every_use_and_erasure_takes_it_all(acme):
    chat, task = opened(acme.agent, "My okapi"), Task(acme.agent, checkpoint="okapi")
    opened(acme.agent, "His zebra", subject="bob")
    ok(task.step("look_up", output="okapi"))
    approval = ok(task.ask(ACT))
    ok(acme.agent.post("/tool-calls", {"tool": "search", "subject": "alice", "resource": "okapi"}))
    passages = [{"text": "Open", "source": "okapi.example"}]
    ok(acme.agent.post("/context", {"subject": "alice", "query": "Rooms", "passages": passages}))

    request(acme, "restriction")
    work()
    assert acme.agent.get(f"{chat}/history").status_code == task.step("book").status_code == 404
    for path, body in [("/sessions", {}), ("/runs", {"workflow": "a"}), ("/tool-calls", {"tool": "a"})]:
        assert refusal(acme.agent.post(path, {"subject": "alice"} | body)) == (409, "person_restricted")
    assert acme.admin.results("/reviews") == []
    assert ok(acme.admin.get(f"/reviews/{approval['id']}"))["action"] is None
    assert refusal(acme.admin.decide(approval))[0] == 409

    request(acme, "erasure")
    work()
    work()
    assert kept(acme) == ["His zebra"]
    assert acme.admin.results("/reviews") == []
    assert acme.console("admin").get(f"/console/reviews/{approval['id']}").status_code == 200
    assert said_in(acme.agent, opened(acme.agent)) == []
