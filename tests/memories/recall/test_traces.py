from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from tests.world import ok, words, work


def test_a_trace_says_what_was_left_out_and_why_but_nothing_of_anyone_elses(acme, clock):
    soon = (timezone.now() + timedelta(seconds=60)).isoformat()
    expected = {
        acme.agent.remember("Likes peanuts", expires_at=soon): "expired",
        acme.agent.remember("Allergic to peanuts"): "no_consent",
        acme.agent.remember(
            "Buys roasted and salted peanuts at the market on the way to the office"
        ): "over_budget",
    }
    paused = acme.agent.remember("Hides peanuts")
    ok(acme.agent.post(f"/memories/{paused}/pause"))
    acme.agent.remember("Sells peanuts", "bob", expires_at=soon)
    acme.agent.remember("Pays for peanuts", purpose="billing")
    acme.agent.remember("Grows peanuts")
    clock.shift(61)

    reply = acme.agent.recall("peanuts", max_tokens=10)
    path = f"/traces/{reply['trace_id']}"
    assert [each["text"] for each in reply["results"] + reply["standing"]] == ["Grows peanuts"]
    assert {each["id"]: each["reason"] for each in ok(acme.agent.get(path))["left_out"]} == expected
    assert "Allergic" not in acme.agent.get(path).text
    assert "Hides peanuts It was paused" in words(acme.portal().get(f"/portal/looks/{reply['trace_id']}"))
    assert "peanuts" not in acme.console("auditor").get(f"/console{path}").text


def test_a_host_reports_its_answer_and_the_person_lands_on_why(acme):
    used, unused = acme.agent.remember("Likes tea"), acme.agent.remember("Buys tea online")
    trace_id = acme.agent.recall("tea")["trace_id"]
    assert acme.agent.post(f"/traces/{trace_id}/answer", {"used": [trace_id]}).status_code == 400
    ok(acme.agent.post(f"/traces/{trace_id}/answer", {"answer_id": "message 7", "used": [used]}))

    assert {each["id"]: each["used"] for each in ok(acme.agent.get(f"/traces/{trace_id}"))["results"]} == {
        used: True,
        unused: False,
    }
    assert [each["id"] for each in acme.compliance.results("/traces", answer_id="message 7")] == [trace_id]
    link = ok(acme.agent.post("/portal-links", {"subject": "alice", "trace_id": trace_id}))["url"]
    assert "Likes tea Used in the answer" in words(Client().post(link, follow=True))
    others = ok(acme.agent.post("/portal-links", {"subject": "bob", "trace_id": trace_id}))["url"]
    landed = Client().post(others, follow=True)
    assert (landed.redirect_chain[-1][0], "Likes tea" in words(landed)) == ("/portal/", False)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"metadata": {"n": {"gte": 10, "lt": 100}}}, {10}),
        ({"metadata": {"n": {"$in": [2, "9"]}, "deep.flag": True}}, {2}),
        ({"metadata": {"n": "10"}}, set()),
        ({"metadata": {"missing": {"ne": 1}}, "kind": "episode"}, {100}),
        ({"scope": ["team"]}, set()),
    ],
)
def test_filters_narrow_a_recall(acme, filters, expected):
    for n in (2, 9, 10, 100):
        acme.agent.remember(
            f"Tea order {n}",
            kind="episode" if n == 100 else "fact",
            metadata={"n": n, "deep": {"flag": True}},
        )
    assert {
        each["metadata"]["n"] for each in acme.agent.recall("tea order", **filters)["results"]
    } == expected
    assert (
        acme.agent.post(
            "/recall", {"subject": "alice", "query": "x", "metadata": {"n": {"above": 1}}}
        ).status_code
        == 400
    )


def test_a_date_in_the_question_finds_what_was_true_then(acme):
    march = acme.agent.remember("Visited a museum", key="a", observed_at="2025-03-03T12:00:00Z")
    acme.agent.remember("Visited a museum", key="b", observed_at="2025-09-09T12:00:00Z")
    assert acme.agent.recall("Which museum on 3 March?")["results"][0]["id"] == march


def test_what_an_agent_knew_then_is_not_changed_by_what_happens_later(acme, clock):
    given, erased, paused = (acme.agent.remember(text) for text in ("Is 45", "Likes tea", "Owns a kayak"))
    barred = {paused: "suppressed", acme.agent.remember("Pays yearly", purpose="billing"): "other_purpose"}
    ok(acme.agent.post(f"/memories/{paused}/pause"))
    acme.planner.recall("Is she 45?", limit=1)
    then = timezone.now().isoformat()

    def known(api, **query):
        return {
            each.pop("id"): each
            for each in ok(api.get("/knowledge", subject="alice", at=then, **query))["stored"]
        }

    before = known(acme.compliance, agent="planner")
    assert {key: each["barred_by"] for key, each in before.items() if not each["permitted"]} == barred
    assert {key for key, each in before.items() if each["supplied"]} == {given}
    assert {each["text"] for each in before.values()} == {None}

    clock.shift(timedelta(days=2))
    acme.agent.patch(f"/memories/{given}", {"text": "Is 46"})
    acme.agent.post(f"/memories/{paused}/resume")
    acme.agent.delete(f"/memories/{erased}")
    acme.agent.remember("Likes jazz")
    acme.planner.recall("kayak")
    acme.seconded(acme.admin.patch("/agents/planner", {"purposes": ["personalization", "billing"]}))
    work()

    assert known(acme.compliance, agent="planner") == before | {erased: before[erased] | {"erased": True}}
    assert (known(acme.planner)[given]["text"], known(acme.planner)[erased]["text"]) == ("Is 45", None)
    query = {"agent": ok(acme.admin.get("/agents/planner"))["id"], "at": then}
    assert "Is 45 Stored Permitted Supplied once Erased Stored" in words(
        acme.portal().get("/portal/looks/then", query)
    )
