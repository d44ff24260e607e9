import asyncio
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import memsteward_client
import pytest
from memsteward_client import (
    AsyncMemsteward,
    Conflict,
    Forbidden,
    Invalid,
    Memsteward,
    NotFound,
    Rejected,
    Unauthenticated,
)
from memsteward_client.calls import memories

from tests.world import SECRET, ok, work


def test_a_memory_from_first_word_to_deletion(acme, site):
    with Memsteward(site, acme.agent.key) as client:
        expiry = datetime.now(UTC).replace(microsecond=0) + timedelta(days=3)
        stored = client.remember("a/b c", "Is 45", source="user_statement", tags=["age"], expires_at=expiry)
        assert (stored.outcome, stored.memory.subject, stored.memory.expires_at) == (
            "stored",
            "a/b c",
            expiry,
        )

        corrected = client.correct(stored.memory_id, "Is 46", tags=None).memory
        assert (corrected.version, corrected.tags, corrected.source.type) == (2, [], "user_statement")
        assert [version.text for version in client.versions(stored.memory_id)] == ["Is 45", "Is 46"]

        recollection = client.correlated("answer-7").recall("a/b c", "Is 46", limit=3)
        assert [memory.text for memory in recollection.memories] == ["Is 46"]
        client.report_answer(recollection.trace_id, used=[stored.memory_id], rating="unhelpful")
        trace = client.trace(recollection.trace_id)
        assert (trace.correlation_id, trace.results[0].used) == ("answer-7", True)
        assert trace.rating == "unhelpful"
        assert client.portal_link("a/b c", trace_id=trace.id).url.startswith(f"{site}/portal/")

        client.forget(stored.memory_id, block_relearning=True)
        with pytest.raises(NotFound):
            client.memory(stored.memory_id)
        with pytest.raises(Rejected) as refusal:
            client.remember("a/b c", "Is 46")
        assert [reason.code for reason in refusal.value.reasons] == ["forgotten"]


def test_the_async_client_pages_learns_and_outlives_its_event_loop(acme, site, settings, monkeypatch):
    monkeypatch.setattr(memories, "PAGE", 2)
    settings.SITE_URL = "https://behind-a-proxy.invalid"  # what the `next` links name
    client = AsyncMemsteward(site, acme.agent.key)
    texts = ["Likes tea", "Plays chess", "Owns a kayak"]

    async def write():
        await asyncio.gather(*(client.remember("alice", text) for text in texts))
        waiting = await client.remember("alice", "Has asthma", source="user_statement")
        assert (waiting.outcome, waiting.memory) == ("pending_consent", None)
        await client.consent("alice", granted=True, categories=["health"])
        return await client.learn("alice", [{"role": "user", "content": "I live in Lisbon."}])

    async def read():
        async with client:
            learned = await client.memory((await client.extraction(extraction.id)).results[0].memory_id)
            listed = [memory.text async for memory in client.memories("alice")]
            assert sorted(listed) == sorted([*texts, "Has asthma", learned.text])
            assert await client.forget_all("alice") == 5

    extraction = asyncio.run(write())
    work()
    asyncio.run(read())


def test_refusals_are_typed_and_name_their_cause(acme, site):
    client = Memsteward(f"{site}/api/v1/", f" {acme.planner.key}\n")
    memory_id = client.remember("alice", "Likes tea").memory_id

    with pytest.raises(Rejected, match="secret") as refusal:
        client.remember("alice", f"The key is {SECRET}")
    assert SECRET not in repr(refusal.value.problem)
    with pytest.raises(Invalid) as invalid:
        client.remember("alice", "Likes tea", confidnce=1)
    assert [(fault.field, fault.code) for fault in invalid.value.faults] == [("confidnce", "unknown_field")]
    with pytest.raises(Invalid, match="surrogate"):
        client.remember("alice", "Likes \ud800")
    with pytest.raises(Forbidden, match="memories:delete"):
        client.forget(memory_id)
    with pytest.raises(Unauthenticated):
        Memsteward(site, "wrong", carry_on=True).recall("alice", "tea")
    with pytest.raises(memsteward_client.MemstewardError, match="Check the URL"):
        Memsteward(f"{site}/console", acme.agent.key).recall("alice", "tea")
    with pytest.raises(ValueError, match="time zone"):
        client.remember("alice", "Likes jazz", observed_at=datetime(2020, 1, 1))  # noqa: DTZ001

    everything = Memsteward(site, acme.agent.key)
    for nobody in (None, "", "*"):
        with pytest.raises(Invalid):
            everything.forget_all(nobody)
    for nothing in (None, "", ".."):
        with pytest.raises(ValueError, match="empty"):
            everything.forget(nothing)
    with pytest.raises(Invalid):
        everything.forget_keyed("alice")
    assert [memory.id for memory in client.memories("alice")] == [memory_id]


def test_memories_by_key_show_only_what_the_agent_may_read_and_all_go(acme, site):
    client = Memsteward(site, acme.agent.key)
    for size in (2, 9, 10, 100):
        client.remember("alice", f"Ordered {size} boxes", key=f"orders/{size}", value={"size": size})
    client.remember("alice", "Has asthma", key="orders/waiting")
    client.remember("alice", "Likes tea", key="other")
    client.remember("bob", "Ordered 10 boxes", key="orders/10")
    between = {"size": {"gte": 10, "lt": 100}}

    assert len(list(client.keyed("alice", prefix="orders/"))) == 4
    assert [each.key for each in client.keyed("alice", prefix="orders/", value=between)] == ["orders/10"]
    assert [each.key for each in client.recall("alice", "boxes ordered", value=between).results] == [
        "orders/10"
    ]
    assert client.recall("alice", "boxes ordered", key_prefix="oth").results == []
    assert client.recall("alice", "boxes ordered", min_score=0.99).results == []
    assert client.forget_keyed("alice", key="orders/10") == 1
    assert client.forget_keyed("alice", prefix="orders/") == 4
    assert [[each.key for each in client.memories(name)] for name in ("alice", "bob")] == [
        ["other"],
        ["orders/10"],
    ]


def test_a_session(acme, site):
    client = Memsteward(site, acme.agent.key)
    session = client.open_session("alice", "s1")
    client.add_turns(
        session.id, [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    )
    client.add_turn(session.id, "user", "I live in Lisbon.")
    client.add_turn(session.id, "tool", "42", tool="sum")
    client.set_session_value(session.id, "language", "French")

    assert client.pop_turn(session.id).tool == "sum"
    assert [turn.content for turn in client.history(session.id, last=2).turns] == [
        "Hello",
        "I live in Lisbon.",
    ]
    assert client.history(session.id, strategy="summary", last=1).summary.through == 2
    assert client.session_values(session.id) == {"language": "French"}
    assert (client.find_session("alice", "s1").id, client.find_session("bob", "s1")) == (session.id, None)
    context = client.context(
        "alice", "Where?", session_id=session.id, passages=[{"text": "Sunny", "source": "met"}]
    )
    assert all(words in context.text for words in ("Lisbon", "French", "Sunny"))
    assert context.sections[0].tokens < context.tokens
    assert client.end_session(session.id, extract=True).extraction_id
    client.clear_session(session.id)
    assert list(client.sessions("alice")) == []


def test_a_run_with_an_approved_action(acme, site):
    client = Memsteward(site, acme.agent.key)
    started = client.start_run("refund", subject="alice", external_id="order-42")
    run = client.report_step(started, "reserve", compensation={"release": 42}, checkpoint={"at": 1})
    with pytest.raises(Conflict):
        client.change_run(started, status="completed")
    assert client.start_run("refund", subject="alice", external_id="order-42").checkpoint == {"at": 1}

    ok(acme.admin.request("PUT", "/tool-rules", {"tool": "refund", "effect": "approval_required"}))
    assert client.check_tool("refund") == "approval_required"
    approval = client.request_approval(run.id, "refund", "order/42", {"euros": 30})
    assert client.wait_for_approval(approval.id, timeout=0.02, every=0.01).status == "pending"
    ok(acme.admin.decide(acme.admin.results("/reviews")[0]))
    assert client.wait_for_approval(approval.id).status == "approved"
    call = client.announce_call("refund", "order/42", {"euros": 30}, run_id=run.id, approval_id=approval.id)
    assert client.report_result(call.id, "Declined", failed=True) == client.report_result(
        call.id, "Declined", failed=True
    )

    assert [each.compensation for each in client.cancel_run(run.id).compensations] == [{"release": 42}]
    assert client.report_compensation(run.id, "reserve").compensations[0].status == "done"
    assert [each.id for each in client.runs(status="cancelled")] == [run.id]
    assert client.erase("alice").status == "running"
    assert client.request("GET", "/runs", status="cancelled")["results"] == []


def test_the_client_needs_neither_django_nor_a_framework():
    code = "import sys, memsteward_client; print(*{name.partition('.')[0] for name in sys.modules})"
    folder = Path(memsteward_client.__file__).parents[1]
    loaded = set(subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True).split())
    assert "httpx" in loaded
    assert not loaded & {"django", "memsteward", "workflows", "langgraph", "agents", "anthropic", "pydantic"}
