"""Words count from when they were said, and a person's later decisions reach their chats."""

import json

import pytest
from django.utils import timezone

from memories.models import Tombstone, Trace
from tests.workflows.compliance.erasure.scene import hold, release, texts
from tests.workflows.state.runs.tasks import Task
from tests.workflows.state.sessions.chats import opened, said_in, say, set_value
from tests.workflows.state.test_threads import save
from tests.world import ok, refusal, turned_back, words, work
from workflows.replay import replay

ENDED = 409, "purpose_ended"


def end(acme, path):
    ok(acme.agent.post(f"{path}/end", {"extract": True}))
    work()
    return sorted(each["text"] for each in acme.agent.results("/memories", subject="alice"))


def context(acme, path=None, query="What next?", **fields):
    session = {"session": path.rpartition("/")[2]} if path else {}
    return ok(acme.agent.post("/context", {"subject": "alice", "query": query, **session, **fields}))


def choose(acme, **choice):
    if "granted" in choice:
        return ok(acme.agent.post("/consents", {"subject": "alice", **choice}))
    return ok(acme.agent.patch("/choices", {"subject": "alice", **choice}))


def test_a_chat_does_not_bring_back_what_was_corrected_or_forgotten_since(acme, clock):
    path = opened(
        acme.agent,
        "I live in Lisbon. I work at Initech and I have a dog named Biscuit.",
        "I play the cello.",
        "Thanks",
    )
    home, dog = acme.agent.remember("Lives in Lisbon"), acme.agent.remember("Has a dog called Biscuit")
    before, portal = timezone.now().isoformat(), acme.portal()
    assert "Biscuit" in context(acme, path, strategy="summary", last=1)["text"]
    portal.post(f"/portal/memories/{home}/correct", {"text": "Lives in Porto"})
    portal.post(f"/portal/memories/{dog}/forget")

    for strategy in ("summary", "window"):
        text = context(acme, path, strategy=strategy, last=1 if strategy == "summary" else 5)["text"]
        assert ("Lisbon" in text, "Biscuit" in text, "cello" in text) == (False, False, True)
    late = [
        acme.agent.write(text, observed_at=before) for text in ("Lives in Lisbon", "Has a dog named Biscuit")
    ]
    assert [each.json()["outcome"] for each in late] == ["outdated", "rejected"]
    for _ in range(10):  # the chat outlasts the usual life of a fingerprint
        clock.shift(20 * 3600)
        say(acme.agent, path, "Hello again")
    work()
    assert end(acme, path) == ["I play the cello.", "Lives in Porto"]
    assert "I have a dog named Biscuit." in end(acme, opened(acme.agent, "I have a dog named Biscuit."))
    clock.shift(2 * 86_400)
    work()
    with acme.entered():
        assert not Tombstone.objects.exclude(fingerprint=None).exists()


def test_a_models_finding_counts_from_the_turn_that_it_came_from(acme, model):
    path = opened(acme.agent, "Ich wohne in Lissabon.", "Ich spiele Cello.")
    for text in ("Wohnt in Lissabon", "Spielt Cello"):
        ok(acme.agent.delete(f"/memories/{acme.agent.remember(text)}"))
    say(acme.agent, path, "Doch, merk dir das: spielt Cello.")
    model.script = [json.dumps({"memories": ["Wohnt in Lissabon", "Spielt Cello"]})]
    assert end(acme, path) == ["Spielt Cello"]


def test_what_was_said_during_a_pause_or_before_a_no_was_lifted_is_never_learned(acme):
    path = opened(acme.agent, "I play the cello.")
    choose(acme, learning_paused=True)
    say(acme.agent, path, "I live in Lisbon.")
    during = timezone.now().isoformat()
    with turned_back():
        choose(acme, learning_paused=False)
    replay()
    say(acme.agent, path, "I work at Initech.")
    turn = {"role": "user", "content": "I own a kayak.", "said_at": during}
    ok(acme.agent.post("/extractions", {"subject": "alice", "turns": [turn]}))
    assert (
        acme.agent.write("Owns a kayak", observed_at=during).json()["reasons"][0]["code"] == "learning_paused"
    )
    assert end(acme, path) == ["I play the cello.", "I work at Initech."]

    path = opened(acme.agent, "I own a kayak.")
    choose(acme, granted=False)
    choose(acme, granted=True)
    say(acme.agent, path, "I live in Porto.")
    assert end(acme, path) == ["I live in Porto."]


def test_after_a_no_to_a_purpose_its_state_is_neither_supplied_nor_extended(acme):
    agent = acme.agent
    path, billing = opened(agent, "I live in Lisbon."), opened(agent, "My invoice is late", purpose="billing")
    task, invoice = Task(agent), Task(agent, purpose="billing")
    run = task.read()["id"]
    ok(save(agent, "1"))
    choose(acme, granted=False)

    refused = [
        agent.get(f"{path}/history"),
        agent.get(f"{path}/turns/1"),
        agent.get(f"{path}/values"),
        agent.post(f"{path}/turns", {"role": "user", "content": "More"}),
        agent.post(f"{path}/turns/pop"),
        set_value(agent, path, "city", "Porto"),
        agent.post("/sessions", {"subject": "alice"}),
        agent.get(f"/runs/{run}"),
        agent.post(f"/runs/{run}/steps", {"version": 1, "name": "next"}),
        agent.post("/runs", {"subject": "alice", "workflow": "another"}),
        agent.get("/threads/checkpoints", thread="s1"),
        save(agent, "2", parent="1"),
        save(agent, "1", thread="another"),
    ]
    assert list(map(refusal, refused)) == [ENDED] * len(refused)
    built = context(acme, path, run=run)
    assert [each["reason"] for each in built["dropped"]] == ["purpose_ended"] * 2
    assert "Lisbon" not in built["text"]

    assert said_in(agent, billing) == ["My invoice is late"]
    ok(invoice.step("remind"))
    ok(save(agent, "1", thread="invoice", purpose="billing"))
    assert "I live in Lisbon." in words(acme.portal().get("/portal/conversations"))
    for done in (
        agent.post(f"/runs/{run}/cancel"),
        agent.delete(path),
        agent.delete("/threads", thread="s1"),
    ):
        ok(done)


def test_a_cleared_chats_words_leave_the_queries_and_are_not_learned(acme):
    said = "I am saving up for a tandem.", "Where can I rent a kayak in Porto?"
    path = opened(acme.agent, *said)
    context(acme, path, "Anything on bicycles for two?")
    for query in (said[1], "kayak Porto", "favourite music"):
        acme.agent.recall(query)
    say(acme.agent, path, "I live in Lisbon.")
    ok(acme.agent.post(f"{path}/end", {"extract": True}))
    with turned_back():
        acme.portal().post(f"/portal/conversations/{path.rpartition('/')[2]}/clear")
    replay()
    work()

    looks = words(acme.portal().get("/portal/looks"))
    assert [word for word in ("bicycles", "kayak", "favourite music") if word in looks] == ["favourite music"]
    assert texts(acme) == []
    with acme.entered():
        assert [each.query for each in Trace.objects.exclude(query=None)] == ["favourite music"]


def test_a_hold_keeps_a_cleared_chats_queries_out_of_sight_until_it_ends(acme):
    def kept():
        with acme.entered():
            return Trace.objects.get().query, Trace.objects.get().held_query

    context(acme, opened(acme.agent, "Hello"), "tandem")
    hold_id = hold(acme)
    acme.portal().post("/portal/conversations/clear")
    work()
    assert kept() == (None, "tandem")
    release(acme, hold_id)
    work()
    assert kept() == (None, None)


def test_a_context_says_until_when_a_memory_was_true(acme):
    acme.agent.remember("Lives in Lisbon", observed_at="2024-01-10T12:00:00Z")
    acme.agent.remember("Lives in Porto", observed_at="2025-06-01T12:00:00Z")
    work()
    (conflict,) = acme.agent.results("/conflicts", subject="alice")
    ok(acme.agent.post(f"/conflicts/{conflict['id']}/resolve", {"resolution": "keep_both"}))
    text = context(acme, query="Where does she live?")["text"]
    assert '"date":"2024-01-10","valid_until":"2025-06-01","text":"Lives in Lisbon"' in text


@pytest.mark.replays("session.all_cleared")
def test_clearing_all_chats_takes_the_queries_of_expired_ones_also_after_a_restore(acme, clock):
    context(acme, opened(acme.agent, "I am saving up for a tandem."), "Anything on bicycles for two?")
    acme.agent.recall("favourite music")
    clock.shift(3 * 86_400)
    work()
    with turned_back():
        acme.portal().post("/portal/conversations/clear")
    context(acme, opened(acme.agent, "Hello again."), "Anything on kayaks?")
    with acme.entered():
        assert Trace.objects.exclude(query=None).count() == 3

    replay()

    with acme.entered():
        kept = {each.query for each in Trace.objects.exclude(query=None)}
    assert kept == {"favourite music", "Anything on kayaks?"}
