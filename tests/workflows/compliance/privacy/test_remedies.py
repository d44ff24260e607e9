"""Correction, objection and restriction."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.models import Trace, Version
from tests.workflows.compliance.privacy.desk import texts
from tests.world import SECRET, ok, refusal, turned_back, words, work
from workflows.replay import replay

pytestmark = pytest.mark.slow


def test_an_officer_corrects_what_the_person_said_themselves_even_during_a_restriction(acme, desk):
    age, untrue = acme.agent.remember("Alice is 45", key="age", value=45), acme.agent.remember("Owns a boat")
    bobs = acme.agent.remember("Bob is 30", "bob")
    restriction, request = desk.run("restriction"), desk.file("correction", details="I am 46")
    memories = f"/privacy-requests/{request}/memories"
    assert refusal(desk.post(request, "complete", answer="Done")) == (409, "not_correcting")
    desk.do(request, "approve")
    assert refusal(desk.api.get(memories)) == (403, "private")
    assert refusal(desk.api.patch(f"{memories}/{age}", {"text": "Alice is 46"})) == (403, "private")

    desk.ask_for_access("alice", request)
    assert texts(desk.api.results(memories)) == ["Owns a boat", "Alice is 45"]
    assert desk.api.patch(f"{memories}/{bobs}", {"text": "Bob is 31"}).status_code == 404
    assert refusal(desk.api.patch(f"{memories}/{age}", {"text": f"Key {SECRET}"})) == (400, "rejected")
    assert ok(desk.api.patch(f"{memories}/{age}", {"text": "Alice is 46"}))["outcome"] == "stored"
    ok(desk.api.delete(f"{memories}/{untrue}"))
    assert desk.do(request, "complete", answer="Your age is corrected.")["status"] == "completed"
    assert refusal(desk.api.get(memories)) == (403, "private")

    acme.portal().post(f"/portal/data/requests/{restriction}/lift")
    (left,) = acme.agent.results("/memories", subject="alice")
    assert (left["text"], left["value"], left["source"]["type"]) == ("Alice is 46", None, "privacy_request")
    assert [each["actor_type"] for each in acme.events(action="memory.updated")] == ["staff"]


def test_an_objection_ends_the_purposes_that_it_names(acme, desk):
    acme.agent.remember("Likes tea")
    held = acme.agent.remember("Pays monthly", purpose="billing")
    ok(desk.api.post("/holds", {"subject": "alice", "memories": [held], "reason": "A claim"}))
    acme.portal().post("/portal/data/ask/objection", {"purposes": ["billing"]})
    (request,) = desk.api.results("/privacy-requests")
    console, approving = acme.console("compliance"), f"/console/requests/{request['id']}/approve"
    assert "Stop, and delete 1 memory" in words(console.get(approving))
    assert "Completed" in words(console.post(approving, follow=True))
    assert texts(acme.agent.results("/memories", subject="alice")) == ["Likes tea"]
    assert acme.agent.write("Pays by card", purpose="billing").status_code == 422
    assert len(acme.events(action="consent.withdrawn")) == 1
    assert "requires us to keep some" in desk.read(request["id"])["reply"]


@pytest.mark.slow
def test_a_restriction_stops_use_and_purging_until_the_person_has_had_notice(acme, desk, clock):
    tea = acme.agent.remember("Likes tea")
    acme.agent.remember("Pays monthly", purpose="billing")
    acme.agent.remember("Likes coffee", "bob")
    assert acme.agent.recalled("tea") == ["Likes tea"]
    request = desk.run("restriction")
    assert acme.agent.recalled("tea") == []
    assert "Likes tea" not in acme.agent.get(f"/memories/{tea}").content.decode()
    assert acme.agent.write("Likes jazz").json()["reasons"][0]["code"] == "restricted"
    then = {"agent": ok(acme.admin.get("/agents/helper"))["id"], "at": timezone.now().date()}
    assert "Not permitted: recall was paused" in words(acme.portal().get("/portal/looks/then", then))
    assert acme.agent.recalled("coffee", "bob") == ["Likes coffee"]

    def stored():
        work()
        with acme.entered():
            return Version.objects.filter(memory__purpose="billing").count(), Trace.objects.count()

    clock.shift(timedelta(days=100))
    assert stored() == (1, 2)
    assert refusal(desk.post(request, "lift", reason="Settled", days=0)) == (400, "invalid")
    assert "Our reason: Settled" in desk.do(request, "lift", reason="Settled")["reply"]
    assert "We will lift the restriction" in words(acme.portal().get("/portal/"))
    clock.shift(timedelta(days=6))
    assert stored() == (1, 2)
    clock.shift(timedelta(days=1, minutes=1))
    work()
    assert stored() == (0, 0)
    assert acme.agent.recalled("tea") == ["Likes tea"]


def test_lifting_one_restriction_leaves_another_and_a_restore_undoes_neither(acme, desk):
    acme.agent.remember("Likes tea")
    with turned_back():
        lifted, standing = desk.run("restriction"), desk.run("restriction")
        acme.portal().post(f"/portal/data/requests/{lifted}/lift")
        acme.agent.remember("Likes coffee", "newcomer")
        desk.run("restriction", "newcomer")
        assert acme.agent.recalled("tea") == []
    replay()
    assert acme.agent.recalled("tea") == []
    assert acme.agent.write("Likes jazz", "newcomer").status_code == 422
    assert [desk.read(each)["restricts"] for each in (lifted, standing)] == [False, True]


def test_a_correction_that_waits_for_consent_is_not_called_done(acme, desk):
    memory, request = acme.agent.remember("Avoids sugar"), desk.run("correction", details="It is diabetes")
    desk.ask_for_access("alice", request)
    console, path = acme.console("compliance"), f"/console/requests/{request}/memories/{memory}/correct"
    assert "says that already" in words(console.post(path, {"text": "Avoids sugar"}, follow=True))
    page = words(console.post(path, {"text": "Has diabetes"}, follow=True))
    assert ("waits for the person’s consent" in page, "is corrected" in page) == (True, False)
    answered = desk.do(request, "complete", answer="Entered")
    assert "corrected" not in [step["kind"] for step in answered["history"]]
    assert "waits for your yes" in answered["reply"]
