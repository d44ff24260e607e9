"""How an erasure gets going, and what the register keeps of it. The erasing is tested with `erasure`."""

from datetime import timedelta

import pytest

from governance.models import Subject
from tests.workflows.compliance.privacy.desk import texts, unpacked
from tests.workflows.state.runs.tasks import Task
from tests.world import ok, refusal, turned_back, words, work
from workflows.models.packages import PackagePart
from workflows.models.privacy import RequestStep
from workflows.replay import replay

pytestmark = pytest.mark.slow


def ask_in_the_portal(acme, desk):
    acme.portal().post("/portal/data/erase")
    return desk.api.results("/privacy-requests", type="erasure")[0]["id"]


@pytest.mark.replays("request.restriction")
def test_a_portal_erasure_stops_recall_at_once_and_starts_unless_it_is_cancelled(acme, desk, clock):
    acme.agent.remember("Likes tea")
    first = ask_in_the_portal(acme, desk)
    assert acme.agent.recalled("tea") == []
    with turned_back():
        acme.portal().post(f"/portal/data/requests/{first}/cancel")
    replay()
    clock.shift(timedelta(days=2))
    work()
    assert desk.read(first)["status"] == "cancelled"
    assert acme.agent.recalled("tea") == ["Likes tea"]

    second = ask_in_the_portal(acme, desk)
    clock.shift(timedelta(hours=23))
    work()
    assert desk.read(second)["status"] == "received"
    clock.shift(timedelta(hours=1, minutes=1))
    work()
    assert desk.read(second)["status"] == "completed"
    assert desk.read(second)["receipt"]["erased"]["memories"] == 1


def test_a_failed_identity_check_keeps_a_portal_erasure_from_starting(acme, desk, clock):
    acme.agent.remember("Likes tea")
    request = ask_in_the_portal(acme, desk)
    desk.do(request, "identity", method="She says that her account was taken over", confirmed=False)
    clock.shift(timedelta(days=2))
    work()
    desk.do(request, "refuse", ground="identity", reason="It was not hers")
    assert acme.agent.recalled("tea") == ["Likes tea"]


def test_an_agents_erasure_starts_at_once_unless_officers_are_to_approve_it(acme, desk):
    def filed(subject):
        return ok(acme.agent.post("/privacy-requests", {"subject": subject, "type": "erasure"}))

    started = filed("alice")
    assert started["status"] == "running"
    assert refusal(desk.post(started["id"], "cancel")) == (409, "request_started")

    desk.configure(erasure_waits_for_staff=True, second_officer=True)
    request = filed("ada")["id"]
    assert desk.do(request, "approve")["status"] == "received"
    assert refusal(desk.post(request, "approve")) == (409, "second_officer")
    colleague = acme.hire("colleague", roles=["compliance"])
    assert ok(colleague.post(f"/privacy-requests/{request}/approve"))["status"] == "running"


@pytest.mark.slow
def test_after_an_erasure_the_register_names_no_one_and_still_finds_their_requests(acme, desk):
    early = desk.file("correction", "zelda", details="Zelda wrote this first")
    acme.agent.remember("Likes tea", "zelda")
    access = desk.run("access", "zelda", details="Zelda wants a copy")
    unanswered = desk.file("access", "zelda")
    desk.do(unanswered, "ask", question="Which part?")
    desk.do(unanswered, "clarify", answer="All about Zelda")
    assert desk.read(access)["details"] == "Zelda wants a copy"
    with acme.entered():  # only these would be readable in a backup
        assert [step.words for step in RequestStep.objects.all() if "Zelda" in step.words] == [
            "Zelda wrote this first"
        ]
    erasure = desk.run("erasure", "zelda", details="Zelda is leaving")

    requests = [early, access, unanswered, erasure]
    register = desk.api.get("/privacy-requests/export").getvalue().decode()
    assert "zelda" not in (str([desk.read(each) for each in requests]) + register).lower()
    assert {each["id"] for each in desk.api.results("/privacy-requests", subject="zelda")} == set(requests)
    console = acme.console("compliance")
    assert words(console.post("/console/requests", {"query": "zelda"})).count("An erased person") == 4
    assert desk.read(erasure)["receipt"]["url"] in words(console.get(f"/console/requests/{erasure}"))

    desk.do(unanswered, "approve")
    work()
    assert desk.read(unanswered)["nothing_held"]
    with acme.entered():
        assert not PackagePart.objects.exists()
        assert "zelda" not in [each.external_id for each in Subject.objects.all()]


def test_a_held_erasure_closes_the_persons_approvals_and_stays_visible_to_them(acme, desk):
    acme.agent.remember("Likes tea")
    ok(Task(acme.agent).ask({"tool": "grant_access", "resource": "A dashboard"}))
    ok(acme.compliance.post("/holds", {"subject": "alice", "reason": "A dispute"}))
    desk.run("erasure")
    work()
    assert acme.admin.results("/reviews") == []

    returned = acme.portal()
    request = desk.run("access")
    desk.ask_for_access("alice", request)
    data, _page = unpacked(acme.compliance.get(f"/privacy-requests/{request}/package"))
    assert texts(data["held"]) == ["Likes tea"]
    page = words(returned.get("/portal/"))
    assert ("requires us to keep" in page, "Nothing is remembered" in page) == (True, False)
