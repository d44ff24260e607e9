import json
from datetime import timedelta
from functools import partial

import pytest
from django.db import connections

from tests.workflows.state.sessions.chats import opened, said_in, set_value
from tests.world import SECRET, at_once, ok, refusal, turned_back, work
from workflows.models.sessions import Session, SessionValue, Turn
from workflows.replay import replay
from workflows.state.sessions import turns


def values_in(api, path):
    return {each["name"]: each["value"] for each in ok(api.get(f"{path}/values"))["values"]}


def test_a_name_finds_a_session_again_for_one_agent_and_person_only(acme):
    alices, bobs = opened(acme.agent, "Mine", name="s1"), opened(acme.agent, "His", subject="bob", name="s1")
    assert acme.agent.post("/sessions", {"subject": "alice", "name": "s1"}).status_code == 200
    assert opened(acme.agent, name="s1") == alices != bobs
    assert (said_in(acme.agent, alices), said_in(acme.agent, bobs)) == (["Mine"], ["His"])
    assert [each["subject"] for each in acme.agent.results("/sessions", subject="bob", name="s1")] == ["bob"]
    assert acme.agent.results("/sessions", subject="carol") == []
    assert refusal(acme.agent.get("/sessions", name="s1")) == (400, "invalid")
    clean = {"subject": "alice", "name": "s1", "clean": True}
    assert refusal(acme.agent.post("/sessions", clean)) == (409, "session_differs")

    acme.seconded(acme.admin.patch("/agents/planner", {"permissions": ["state:read", "state:write"]}))
    assert acme.planner.get(f"{alices}/history").status_code == 404
    assert opened(acme.planner, name="s1") != alices

    ok(acme.agent.post(f"{alices}/end"))
    late = acme.agent.post(f"{alices}/turns", {"role": "user", "content": "Late"})
    assert refusal(late) == (409, "session_ended")
    assert opened(acme.agent, name="s1") != alices
    assert said_in(acme.agent, alices) == ["Mine"]


def test_concurrent_appends_lose_nothing_and_batches_stay_together(acme):
    (path,) = set(at_once(*[partial(opened, acme.agent, name="chat")] * 3))

    def append(writer):
        batch = [{"role": "user", "content": f"{writer}{number}"} for number in range(3)]
        return ok(acme.agent.post(f"{path}/turns/batch", {"turns": batch}))

    at_once(*(partial(append, writer) for writer in "abcd"))
    first = ok(acme.agent.get(f"{path}/turns", limit=7))
    listed = first["results"] + acme.agent.results(first["next"])
    assert [turn["position"] for turn in listed] == list(range(1, 13))
    said = [turn["content"] for turn in listed]
    assert said == [f"{text[0]}{number}" for text in said[::3] for number in range(3)]
    assert said_in(acme.agent, path, last=2) == said[-2:]


def test_secrets_are_redacted_wherever_they_are_and_nothing_is_stored_plain(acme):
    path = opened(acme.agent)
    call = {"type": "function_call", "call_id": "call_Ab3dE9fGh1Jk", "arguments": '{"password": "hunter2x"}'}
    item = call | {"headers": [{"name": "X-Api-Key", "value": "abc123def"}], SECRET: [1.5, None, True]}
    body = {"role": "assistant", "content": f" Okapi {SECRET}\n", "item": item, "citations": [SECRET]}
    turn = ok(acme.agent.post(f"{path}/turns", body))
    assert (turn["content"], turn["citations"], turn["redacted"]) == (" Okapi [secret]\n", ["[secret]"], True)
    assert turn["item"] == call | {
        "arguments": '{"password": "[secret]"}',
        "headers": [{"name": "X-Api-Key", "value": "[secret]"}],
        "[secret]": [1.5, None, True],
    }
    assert ok(set_value(acme.agent, path, "password", "hunter2x"))["value"] == "[secret]"
    assert refusal(set_value(acme.agent, path, SECRET, 1)) == (400, "secret")
    with connections["owner"].cursor() as cursor:
        cursor.execute("SELECT content FROM workflows_turn")
        assert b"Okapi" not in bytes(cursor.fetchone()[0])
    assert "Okapi" not in json.dumps(acme.events())


def test_a_large_output_is_trimmed_and_can_be_fetched_whole(acme, monkeypatch):
    path, output = opened(acme.agent), "row\n" * 5000 + "exit 1"
    once = {"headers": {"Idempotency-Key": "k"}}
    turn = ok(acme.agent.post(f"{path}/turns", {"role": "tool", "content": output}, **once))
    assert turn["trimmed"]
    assert len(turn["content"]) < turns.LONGEST_OUTPUT
    assert turn["content"].endswith("exit 1")
    assert ok(acme.agent.post(f"{path}/turns", {"role": "tool", "content": output}, **once)) == turn
    assert ok(acme.agent.get(f"{path}/turns/1"))["content"] == output
    assert acme.agent.get(f"{path}/turns/{10**30}").status_code == 404
    assert ok(acme.agent.post(f"{path}/turns", {"role": "tool", "ref": "s3://exports/7"}))["position"] == 2

    assert refusal(acme.agent.post(f"{path}/turns", {"role": "tool", "item": [0] * 20_000})) == (
        400,
        "too_long",
    )
    monkeypatch.setattr(turns, "MAX_TURNS", 3)
    good, empty = {"role": "user", "content": "Hi"}, {"role": "user"}
    assert refusal(acme.agent.post(f"{path}/turns/batch", {"turns": [good, empty]})) == (400, "invalid")
    assert refusal(acme.agent.post(f"{path}/turns/batch", {"turns": [good, good]})) == (409, "session_full")
    assert ok(acme.agent.get(path))["turns"] == 2


def test_an_idle_session_is_gone_with_no_worker_and_its_rows_after_the_sweep(acme, clock):
    idle, busy = opened(acme.agent, "Idle", name="idle"), opened(acme.agent, "Busy")
    clock.shift(timedelta(hours=23))
    ok(set_value(acme.agent, busy, "language", "French"))
    clock.shift(timedelta(hours=2))
    assert acme.agent.get(f"{idle}/history").status_code == 404
    assert acme.agent.post(f"{idle}/turns", {"role": "user", "content": "Back"}).status_code == 404

    draft = ok(acme.admin.post("/policy/versions", {"rules": {"session_hours": 100}}))
    ok(acme.admin.post(f"/policy/versions/{draft['version']}/activate"))
    assert said_in(acme.agent, opened(acme.agent, name="idle")) == []
    work()
    with acme.entered():
        assert [turn.content for turn in Turn.objects.all()] == ["Busy"]
    assert [event["resource_id"] for event in acme.events(action="session.expired")] == [idle[-36:]]


@pytest.mark.replays("session.cleared", "session.part_removed")
def test_no_restore_brings_back_what_was_cleared_popped_or_removed(acme):
    cleared, kept = opened(acme.agent, "Embarrassing"), opened(acme.agent, "One", "Two")
    for name, value in [("mood", "calm"), ("mood", "low"), ("notes/today.md", {"todo": []})]:
        ok(set_value(acme.agent, kept, name, value))
    assert values_in(acme.agent, kept) == {"mood": "low", "notes/today.md": {"todo": []}}
    with turned_back():
        ok(acme.agent.delete(cleared))
        assert ok(acme.agent.post(f"{kept}/turns/pop"))["turn"]["content"] == "Two"
        ok(acme.agent.delete(f"{kept}/values", name="mood"))
    assert said_in(acme.agent, cleared) == ["Embarrassing"]
    replay()
    assert acme.agent.get(cleared).status_code == 404
    assert (said_in(acme.agent, kept), ok(acme.agent.get(kept))["turns"]) == (["One"], 1)
    with acme.entered():
        assert [model.objects.count() for model in (Session, Turn, SessionValue)] == [1, 1, 1]


def test_a_session_becomes_memory_only_through_admission_and_a_clean_one_never(acme):
    said = "I live in Lisbon.", f"Remember that my key is {SECRET}"
    ordinary, clean = opened(acme.agent, *said), opened(acme.agent, "I live in Oslo.", clean=True)
    work()
    assert acme.agent.results("/memories", subject="alice") == []
    assert refusal(acme.agent.post(f"{clean}/end", {"extract": True})) == (409, "session_clean")
    assert acme.key(permissions=["state:write"]).post(f"{ordinary}/end", {"extract": True}).status_code == 403
    ended = ok(acme.agent.post(f"{ordinary}/end", {"extract": True}))
    work()
    assert ok(acme.agent.get(f"/extractions/{ended['extraction_id']}"))["status"] == "completed"
    (memory,) = acme.agent.results("/memories", subject="alice")
    assert "Lisbon" in memory["text"]


def test_a_secret_that_only_the_classifier_finds_takes_its_sentence_out_of_a_turn(acme):
    path = opened(acme.agent, "Bonjour. Le mot de passe wifi du client est Soleil2024! Merci.")
    assert said_in(acme.agent, path) == ["Bonjour. [secret] Merci."]
