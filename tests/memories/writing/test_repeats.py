"""Saying a thing again, or changing only its details, loses nothing."""

from datetime import timedelta

from django.utils import timezone

from tests.world import ok, turned_back
from workflows.replay import replay


def ago(days):
    return (timezone.now() - timedelta(days=days)).isoformat()


def read(world, memory_id):
    return ok(world.agent.get(f"/memories/{memory_id}"))


def test_changing_only_details_makes_a_memory_neither_newer_nor_longer_lived(acme, clock):
    memory_id = acme.agent.remember("Lives in Manchester", key="home", observed_at=ago(30))
    before = read(acme, memory_id)
    clock.shift(timedelta(days=2))
    for change in ({"tags": ["address"]}, {"text": "Lives in Manchester", "metadata": {"checked": True}}, {}):
        ok(acme.agent.patch(f"/memories/{memory_id}", change or {"tags": ["address"]}))
    after = read(acme, memory_id)
    assert (after["tags"], after["metadata"]) == (["address"], {"checked": True})
    assert (after["observed_at"], after["expires_at"]) == (before["observed_at"], before["expires_at"])
    assert ok(acme.agent.write("Lives in Leeds", key="home", observed_at=ago(10)))["outcome"] == "stored"


def test_the_same_episode_on_two_dates_is_two_memories(acme, clock):
    def outcome(text="Called about a late parcel", **fields):
        return ok(acme.agent.write(text, **fields))["outcome"]

    assert [outcome(observed_at=ago(days)) for days in (20, 5, 20)] == ["stored", "stored", "duplicate"]
    assert outcome() == "duplicate"
    assert [outcome(kind="episode") for _twice in range(2)] == ["stored", "duplicate"]
    assert len(acme.agent.recalled("late parcel")) == 3
    assert [outcome("Likes tea", observed_at=ago(days)) for days in (20, 5)] == ["stored", "duplicate"]


def test_a_repeat_adds_its_details_whichever_source_is_the_better(acme):
    first = acme.agent.remember("Likes tea", source="trusted_system", tags=["crm"], metadata={"a": 1})
    for source, tag in ("user_statement", "chat"), ("model_inference", "guess"):
        again = ok(acme.agent.write("Likes tea.", source=source, tags=[tag], metadata={tag: 2}))
        assert (again["outcome"], again["memory"]["id"]) == ("duplicate", first)
    memory = read(acme, first)
    assert (memory["tags"], memory["metadata"]) == (["crm", "chat", "guess"], {"a": 1, "chat": 2, "guess": 2})
    assert (memory["source"]["type"], memory["verified"]) == ("user_statement", True)
    with turned_back():
        ok(acme.agent.write("Likes tea", tags=["later"], metadata={"mail": "mara@example.com"}))
        assert read(acme, first)["sensitivity"] == "personal"
    replay()
    assert len(acme.agent.recalled("tea", tags=["guess"])) == 1


def test_a_keyed_write_replaces_the_details_and_a_shared_one_goes_to_review(acme):
    memory_id = acme.agent.remember("Uses Vim", key="editor", tags=["tools"], metadata={"v": 8, "old": True})
    ok(acme.agent.write("Uses Vim", key="editor", metadata={"v": 9}))
    assert [read(acme, memory_id)[name] for name in ("tags", "metadata")] == [["tools"], {"v": 9}]
    shared = acme.share("Refunds need a form", key="refunds")
    again = acme.agent.write("Refunds need a form", key="refunds", scope="team", team="support", tags=["new"])
    assert (ok(again)["outcome"], read(acme, shared)["tags"]) == ("pending_review", [])


def test_details_that_cannot_be_added_are_named_in_the_reply(acme):
    memory_id = acme.agent.remember("Likes tea", tags=[f"tag {number}" for number in range(32)])
    acme.agent.remember("Likes coffee")
    acme.share("Refunds need a form")
    for text, fields in (
        ("Likes tea", {}),
        ("Likes coffee", {"source": "document"}),
        ("Refunds need a form", {"scope": "team", "team": "support"}),
    ):
        reply = ok(acme.agent.write(text, tags=["one more"], **fields))
        assert (reply["outcome"], reply["reasons"][0]["code"]) == ("duplicate", "details_not_kept")
    assert acme.agent.recalled("likes refunds", tags=["one more"]) == []
    assert len(read(acme, memory_id)["tags"]) == 32
