from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from governance.errors import Conflict
from memories.writing import weighing
from tests.world import SECRET, at_once, ok, refusal


def days_from_now(days):
    return (timezone.now() + timedelta(days=days)).isoformat()


def outcome(response):
    return response.status_code, response.json()["outcome"]


def texts(world, subject="alice"):
    return [memory["text"] for memory in world.agent.results("/memories", subject=subject)]


def test_every_field_comes_back_as_it_was_sent(acme):
    sent = {
        "subject": "alice",
        "text": "Lives in Lisbon 🏠 <b>really</b>",
        "kind": "fact",
        "scope": "user",
        "key": "home.city",
        "value": {"city": "Lisbon", "since": 2019, "rented": False},
        "purpose": "billing",
        "source": {"type": "trusted_system", "ref": "crm record 7"},
        "confidence": 0.75,
        "standing": True,
        "tags": ["home", "città"],
        "metadata": {"nested": {"list": [1, None, "x"]}},
        "observed_at": "2025-07-25T02:00:00Z",
        "expires_at": (timezone.now() + timedelta(days=3)).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "derived_from": [acme.agent.remember("Moved house")],
    }
    response = acme.agent.post("/memories", sent)
    memory = response.json()["memory"]

    assert outcome(response) == (201, "stored")
    assert {name: memory[name] for name in sent} == sent
    assert (memory["status"], memory["version"]) == ("active", 1)
    assert ok(acme.agent.get(f"/memories/{memory['id']}")) == memory


@pytest.mark.parametrize(
    ("fields", "days"),
    [
        ({}, 180),
        ({"purpose": "billing"}, 30),
        ({"expires_at": "2999-01-01T00:00:00Z"}, 180),
        ({"observed_at": "2001-01-01T00:00:00Z"}, 180),
    ],
)
def test_the_purpose_sets_and_caps_the_expiry_from_the_time_of_recording(acme, fields, days):
    memory = ok(acme.agent.write("Lives in Lisbon", **fields))["memory"]
    life = datetime.fromisoformat(memory["expires_at"]) - datetime.fromisoformat(memory["created_at"])
    assert round(life / timedelta(days=1), 3) == days


@pytest.mark.parametrize(
    "fields",
    [
        {"text": f"Use {SECRET}"},
        {"key": SECRET},
        {"value": [SECRET]},
        {"tags": [SECRET]},
        {"metadata": {"a": {"b": [SECRET]}}},
        {"metadata": {SECRET: 1}},
        {"source": {"type": "user_statement", "ref": SECRET}},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_a_secret_in_any_field_is_refused_in_a_write_and_in_a_correction(acme, fields):
    memory_id = acme.agent.remember("Lives in Lisbon")
    written = acme.agent.write(**{"text": "Likes trains", "subject": "newcomer"} | fields)
    for response in (written, acme.agent.patch(f"/memories/{memory_id}", fields)):
        body = response.json()
        assert refusal(response) == (422, "rejected")
        assert (body["outcome"], body["memory"], body["reasons"][0]["code"]) == ("rejected", None, "secret")
        assert SECRET not in response.text
    assert acme.admin.results("/subjects", subject="newcomer") == []
    assert ok(acme.agent.get(f"/memories/{memory_id}"))["version"] == 1


@pytest.mark.parametrize(
    "text", ["Prefers a risk-based approach", "Likes commit 9fceb02d0ae598e95dc970b74767f19372d61af8"]
)
def test_what_only_resembles_a_secret_is_stored(acme, text):
    assert outcome(acme.agent.write(text)) == (201, "stored")


def test_an_agent_claims_only_its_own_sources_and_purposes(acme):
    claimed = acme.planner.write("Lives in Lisbon", source="trusted_system")
    assert (claimed.status_code, claimed.json()["reasons"][0]["code"]) == (422, "untrusted_source")
    assert acme.agent.write("Lives in Lisbon", source="portal").status_code == 400
    assert refusal(acme.planner.write("Pays yearly", purpose="billing")) == (403, "purpose_not_allowed")
    assert texts(acme) == []


def test_saying_the_same_again_adds_nothing(acme):
    first = acme.agent.remember("Lives in Lisbon")
    again = acme.planner.write("  lives in\nLISBON. ")
    assert (*outcome(again), again.json()["memory"]["id"]) == (200, "duplicate", first)
    assert acme.events(action="memory.deleted") == []
    assert first not in {
        acme.agent.remember("Lives in Lisbon", "bob"),
        acme.agent.remember("Lives in Lisbon", purpose="billing"),
    }


@pytest.mark.parametrize("fields", [{"subject": "newcomer"}, {"key": "home"}, {"scope": "tenant"}])
def test_duplicates_sent_in_parallel_collapse(acme, fields):
    replies = at_once(*[lambda: ok(acme.agent.write("Lives in Lisbon", **fields))] * 8)
    assert len({reply["memory"]["id"] for reply in replies}) == 1
    assert [reply["outcome"] for reply in replies].count("duplicate") == 7


def test_only_the_person_renews_a_memory_by_repeating_it(acme, clock):
    first = ok(acme.agent.write("Lives in Lisbon"))["memory"]["expires_at"]
    clock.shift(timedelta(days=10))
    assert ok(acme.agent.write("Lives in Lisbon", source="model_inference"))["memory"]["expires_at"] == first
    assert ok(acme.agent.write("Lives in Lisbon"))["memory"]["expires_at"] > first


def test_a_guess_that_the_person_then_states_becomes_their_word(acme):
    guess = acme.agent.remember("Lives in Lisbon", source="model_inference")
    reply = ok(acme.agent.write("Lives in Lisbon"))
    assert (reply["outcome"], reply["memory"]["id"], reply["memory"]["source"]["type"]) == (
        "duplicate",
        guess,
        "user_statement",
    )


def test_a_key_replaces_its_older_value(acme):
    memory_id = acme.agent.remember("Lives in Berlin", key="home")
    assert acme.agent.remember("Lives in Lisbon", key="home") == memory_id
    versions = acme.agent.results(f"/memories/{memory_id}/versions")
    assert [(each["text"], each["state"]) for each in versions] == [
        ("Lives in Berlin", "replaced"),
        ("Lives in Lisbon", "current"),
    ]
    assert acme.agent.recalled("Where does she live?") == ["Lives in Lisbon"]
    assert outcome(acme.agent.write("Lives in Berlin", key="home")) == (201, "stored")


def test_parallel_writes_to_one_key_leave_one_current_version(acme):
    replies = at_once(*[lambda n=n: ok(acme.agent.write(f"Sits at desk {n}", key="desk")) for n in range(6)])
    (memory_id,) = {reply["memory"]["id"] for reply in replies}
    states = [each["state"] for each in acme.agent.results(f"/memories/{memory_id}/versions")]
    assert states == ["replaced"] * 5 + ["current"]


@pytest.mark.parametrize(
    "weaker",
    [{"source": "trusted_system"}, {"source": "model_inference"}, {"observed_at": "2020-01-01T00:00:00Z"}],
)
def test_a_weaker_or_older_value_does_not_replace_the_persons(acme, weaker):
    acme.agent.remember("Lives in Lisbon", key="home")
    response = acme.agent.write("Lives in Berlin", key="home", **weaker)
    assert (*outcome(response), response.json()["memory"]["text"]) == (200, "outdated", "Lives in Lisbon")


def test_repeating_a_value_protects_it_from_one_that_was_true_in_between(acme):
    acme.agent.remember("Lives in Lisbon", key="home", observed_at=days_from_now(-9))
    acme.agent.remember("Lives in Lisbon", key="home")
    assert outcome(acme.agent.write("Lives in Berlin", key="home", observed_at=days_from_now(-5))) == (
        200,
        "outdated",
    )


def test_a_correction_makes_a_version_and_keeps_what_it_leaves_out(acme):
    before = ok(acme.agent.write("Is 45", tags=["age"], metadata={"a": 1}, expires_at=days_from_now(2)))[
        "memory"
    ]
    response = acme.agent.patch(f"/memories/{before['id']}", {"text": "Is 46", "metadata": None})
    after = response.json()["memory"]

    assert outcome(response) == (201, "stored")
    assert (after["version"], after["text"], after["metadata"]) == (2, "Is 46", {})
    assert all(after[name] == before[name] for name in ("id", "tags", "source", "expires_at"))
    assert outcome(acme.agent.patch(f"/memories/{before['id']}", {"text": "Is 46"})) == (200, "duplicate")


def test_a_correction_cannot_move_a_memory_to_someone_else(acme):
    path = f"/memories/{acme.agent.remember('Lives in Lisbon')}"
    assert ok(acme.agent.patch(path, {"metadata": {"user_id": "bob"}}))["memory"]["subject"] == "alice"
    assert [
        acme.agent.patch(path, body).status_code for body in ({"subject": "bob"}, {"scope": "tenant"})
    ] == [400, 400]
    assert texts(acme, "bob") == []


def test_a_write_that_fails_under_the_lock_leaves_nothing_behind(acme, monkeypatch):
    def fail(write, draft):
        raise Conflict("No.", code="key_taken")

    monkeypatch.setattr(weighing, "settle", fail)
    before = acme.events(action="subject.created")
    assert refusal(acme.agent.write("Likes tea", "newcomer")) == (409, "key_taken")
    assert acme.admin.results("/subjects", subject="newcomer") == []
    assert acme.events(action="subject.created") == before


def test_a_correction_cannot_take_another_memorys_key(acme):
    acme.agent.remember("Lives in Lisbon", key="home")
    path = f"/memories/{acme.agent.remember('Likes trains')}"
    assert refusal(acme.agent.patch(path, {"key": "home"})) == (409, "key_taken")


def test_a_memory_cannot_derive_from_someone_elses(acme):
    bobs = acme.agent.remember("Likes trains", "bob")
    assert refusal(acme.agent.write("Travels a lot", derived_from=[bobs])) == (400, "unknown_memory")


def test_a_key_that_cannot_read_gets_only_an_id(acme):
    acme.agent.remember("Lives in Lisbon", key="home")
    writer = acme.key(permissions=["memories:write"])
    assert list(ok(writer.write("Lives in Berlin", key="home", source="model_inference"))["memory"]) == ["id"]
