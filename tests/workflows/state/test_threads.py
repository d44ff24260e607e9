import base64
from datetime import timedelta

import pytest
from django.db import connections

from tests.world import at_once, ok, refusal, turned_back, work
from workflows import replay
from workflows.models.threads import Thread, ThreadCheckpoint, ThreadWrite
from workflows.state.threads import copying
from workflows.state.threads.saving import MAX_BYTES


def put(api, route, checkpoint, subject, **fields):
    body = {"thread": "s1", "subject": subject, "namespace": "/", "checkpoint": checkpoint, **fields}
    return api.request("PUT", f"/threads/{route}", body)


def save(api, checkpoint, data=b"state", subject="alice", **fields):
    return put(api, "checkpoints", checkpoint, subject, data=base64.b64encode(data).decode(), **fields)


def write(api, checkpoint, subject="alice"):
    return put(api, "writes", checkpoint, subject, writes=[{"slot": "a", "data": "AA=="}])


def saved(api, **query):
    return [
        base64.b64decode(each["data"]) for each in api.results("/threads/checkpoints", thread="s1", **query)
    ]


def rows(world):
    with world.entered():
        return [model.objects.count() for model in (Thread, ThreadCheckpoint, ThreadWrite)]


def test_a_thread_is_one_agents_and_one_persons_and_is_stored_encrypted(acme, globex):
    assert [each.status_code for each in at_once(*[lambda: save(acme.agent, "1", b"Alice's state")] * 3)] == [
        204
    ] * 3
    assert saved(acme.agent) == [b"Alice's state"]
    assert saved(globex.agent) == saved(acme.key(subject="bob")) == saved(acme.agent, subject="bob") == []
    acme.seconded(acme.admin.patch("/agents/planner", {"permissions": ["state:read"]}))
    assert saved(acme.planner, subject="alice") == []
    assert refusal(acme.planner.get("/threads")) == (403, "permission_missing")

    ok(save(acme.agent, "1", b"Bob's state", "bob"))
    assert saved(acme.agent, subject="bob") == [b"Bob's state"]
    assert refusal(acme.agent.get("/threads/checkpoints", thread="s1")) == (409, "thread_ambiguous")
    assert refusal(acme.agent.delete("/threads", thread="s1")) == (409, "thread_ambiguous")
    assert refusal(save(acme.agent, "1", subject=None, thread="new")) == (400, "invalid")
    with connections["owner"].cursor() as cursor:
        cursor.execute("SELECT data FROM workflows_threadcheckpoint")
        assert [b"state" in bytes(data) for (data,) in cursor.fetchall()] == [False, False]


@pytest.mark.replays("thread.deleted")
def test_a_deleted_thread_comes_back_neither_by_a_late_step_nor_by_a_restore(acme):
    ok(save(acme.agent, "1"))
    ok(write(acme.agent, "1"))
    with turned_back():
        ok(acme.agent.delete("/threads", thread="s1"))
        assert (
            refusal(save(acme.agent, "2", parent="1"))
            == refusal(write(acme.agent, "1"))
            == (409, "no_thread")
        )
        assert rows(acme) == [0, 0, 0]
    assert rows(acme) == [1, 1, 1]
    replay.replay()
    assert rows(acme) == [0, 0, 0]


def test_threads_expire_whole_and_a_hold_keeps_them_out_of_reach(acme, clock):
    for person in ("alice", "bob", "carol"):
        ok(save(acme.agent, "1", subject=person))
    hold = ok(acme.compliance.post("/holds", {"subject": "bob", "reason": "Dispute"}))
    clock.shift(timedelta(days=89))
    ok(save(acme.agent, "2", subject="carol", parent="1"))
    assert saved(acme.agent, subject="alice") == [b"state"]

    clock.shift(timedelta(days=2))
    assert [len(saved(acme.agent, subject=person)) for person in ("alice", "bob", "carol")] == [0, 0, 2]
    ok(save(acme.agent, "9", b"anew", "bob"))
    assert saved(acme.agent, subject="bob") == [b"anew"]
    ok(acme.agent.delete("/threads", thread="s1", subject="bob"))
    work()
    assert rows(acme) == [3, 4, 0]

    ok(acme.compliance.post(f"/holds/{hold['id']}/release", {"reason": "Settled"}))
    work()
    assert rows(acme) == [1, 2, 0]


def test_the_size_limit_is_stated_and_a_page_stays_within_it(acme):
    ok(save(acme.agent, "1", bytes(MAX_BYTES)))
    ok(save(acme.agent, "2", parent="1"))
    too_large = save(acme.agent, "3", bytes(MAX_BYTES + 1), parent="2")

    assert "12 MB" in too_large.json()["detail"]
    assert refusal(put(acme.agent, "checkpoints", "3", "alice", data="no base64")) == (400, "invalid")
    page = ok(acme.agent.get("/threads/checkpoints", thread="s1"))
    assert ([each["checkpoint"] for each in page["results"]], page["more"]) == (["2"], True)


def prune(api, *checkpoints, subject="alice"):
    doomed = [{"namespace": "/", "checkpoint": each} for each in checkpoints]
    return api.post("/threads/prune", {"thread": "s1", "subject": subject, "checkpoints": doomed})


def copy(api, target="s2"):
    return api.post("/threads/copy", {"thread": "s1", "subject": "alice", "target": target})


def three_steps(api, subject="alice"):
    for step in "123":
        ok(save(api, step, step.encode(), subject, run=f"run {step}"))
        ok(write(api, step, subject))


@pytest.mark.replays("thread.pruned")
def test_what_is_pruned_or_deleted_with_its_run_stays_gone_after_a_restore(acme):
    three_steps(acme.agent)
    with turned_back():
        ok(prune(acme.agent, "1", "never there"))
        ok(acme.agent.delete("/threads/checkpoints", run="run 3"))
        assert (saved(acme.agent), rows(acme)) == ([b"2"], [1, 1, 1])
        assert [each["details"]["checkpoints"] for each in acme.events(action="thread.pruned")] == [1, 1]
    assert rows(acme) == [1, 3, 3]
    replay.replay()
    assert (saved(acme.agent), rows(acme)) == ([b"2"], [1, 1, 1])

    ok(prune(acme.agent, "2"))
    assert refusal(save(acme.agent, "4", parent="2")) == (409, "no_thread")


def test_a_run_is_deleted_only_within_the_keys_reach(acme, globex):
    for person in ("alice", "bob"):
        three_steps(acme.agent, person)
    acme.seconded(acme.admin.patch("/agents/planner", {"permissions": ["state:write"]}))
    for other in (globex.agent, acme.planner, acme.key(subject="bob")):
        ok(other.delete("/threads/checkpoints", run="run 1"))
    ok(acme.agent.delete("/threads/checkpoints", run="run 2", subject="bob"))
    assert [saved(acme.agent, subject=each) for each in ("alice", "bob")] == [[b"3", b"2", b"1"], [b"3"]]


def test_a_hold_keeps_what_is_pruned_out_of_reach_until_it_is_released(acme):
    three_steps(acme.agent)
    hold = ok(acme.compliance.post("/holds", {"subject": "alice", "reason": "Dispute"}))
    ok(prune(acme.agent, "1", "2"))
    ok(copy(acme.agent))
    work()
    assert (saved(acme.agent), rows(acme)) == ([b"3"], [3, 4, 4])
    assert sorted(each["name"] for each in acme.agent.results("/threads")) == ["s1", "s2"]
    with acme.entered():
        assert sorted(each.data for each in ThreadCheckpoint.objects.all()) == [b"1", b"2", b"3", b"3"]

    ok(acme.compliance.post(f"/holds/{hold['id']}/release", {"reason": "Settled"}))
    work()
    assert rows(acme) == [2, 2, 2]


def test_a_copy_has_its_sources_purpose_and_expiry(acme, clock, monkeypatch):
    ok(save(acme.agent, "1", purpose="billing"))
    clock.shift(timedelta(days=89))
    ok(copy(acme.agent))
    assert "copy_of" in acme.events(action="thread.saved")[-1]["details"]
    assert refusal(copy(acme.agent)) == refusal(copy(acme.agent, "s1")) == (409, "thread_exists")
    monkeypatch.setattr(copying, "MAX_BYTES", 4)
    assert "Prune it first" in copy(acme.agent, "s3").json()["detail"]

    ok(acme.agent.post("/consents", {"subject": "alice", "purpose": "billing", "granted": False}))
    ended = (409, "purpose_ended")
    assert (
        refusal(copy(acme.agent, "s3"))
        == refusal(acme.agent.get("/threads/checkpoints", thread="s2"))
        == ended
    )
    clock.shift(timedelta(days=2))
    work()
    assert rows(acme) == [0, 0, 0]


def test_an_erasure_takes_copies_too(acme):
    three_steps(acme.agent)
    ok(copy(acme.agent))
    request = ok(acme.compliance.post("/privacy-requests", {"subject": "alice", "type": "erasure"}))
    ok(acme.compliance.post(f"/privacy-requests/{request['id']}/approve"))
    copy(acme.agent, "s3")
    assert rows(acme) == [2, 6, 6]
    work()
    assert rows(acme) == [0, 0, 0]
