"""Whom a request means."""

from datetime import date
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.db import connections
from django.db.migrations.loader import MigrationLoader

from tests.workflows.compliance.privacy.desk import texts, unpacked
from tests.workflows.people.linking import alias
from tests.world import ok, refusal, turned_back, words, work
from workflows.models.people import MatchKey
from workflows.models.privacy import PrivacyRequest
from workflows.people import index
from workflows.replay import replay

pytestmark = pytest.mark.slow


def erase(api, subject):
    return ok(api.post("/privacy-requests", {"subject": subject, "type": "erasure"}))


def decide(desk, request, subject, decision):
    (candidate,) = [each for each in desk.read(request)["candidates"] if each["subject"] == subject]
    return desk.do(request, f"candidates/{candidate['id']}", decision=decision)


@pytest.mark.parametrize("indexed", [False, True])
def test_an_erasure_under_a_near_id_waits_until_an_officer_has_picked(acme, desk, indexed):
    acme.agent.remember("Likes tea", "mara.quill@example.com")
    acme.agent.remember("Her sister writes from Mara.Quill@example.com", "cust_8841")
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Knows mara.quill@example.com', 'bob')}"))
    if indexed:
        work()
    tool = acme.key(permissions=["subjects:erase"])
    filed = erase(tool, "Mara.Quill@example.com")
    request = filed["id"]
    assert (filed["status"], [each["subject"] for each in filed["candidates"]]) == ("waiting", [None, None])
    assert {each["subject"]: each["reasons"] for each in desk.do(request, "approve")["candidates"]} == {
        "mara.quill@example.com": ["similar_id"],
        "cust_8841": ["own_memory"],
    }
    work()
    waiting = desk.read(request)
    assert (waiting["status"], waiting["receipt"], "begun" in waiting["reply"]) == ("waiting", None, False)
    assert acme.agent.recalled("tea", "mara.quill@example.com") == ["Likes tea"]
    desk.file("access", "cust_8841")
    assert [each["id"] for each in desk.api.results("/privacy-requests", status="unmatched")] == [request]
    assert "1 request waits to learn who is meant" in words(acme.console("compliance").get("/console/"))

    assert decide(desk, request, "mara.quill@example.com", "picked")["status"] == "waiting"
    assert decide(desk, request, "cust_8841", "dismissed")["status"] == "running"
    work()
    assert desk.read(request)["receipt"]["erased"]["memories"] == 1
    assert len(acme.agent.results("/memories", subject="cust_8841")) == 1
    for name in ("Mara.Quill@example.com", "mara.quill@example.com"):
        assert [each["id"] for each in tool.results("/privacy-requests", subject=name)] == [request]


def test_with_no_one_found_the_letter_says_what_was_searched(acme, desk):
    acme.agent.remember("Likes tea", "carol")
    address, name = (erase(acme.agent, each)["id"] for each in ("nobody@example.com", "Carol"))
    assert desk.do(name, "dismiss-candidates")["status"] == "running"
    work()
    letters = [desk.read(each)["reply"] for each in (address, name)]
    assert all("No one was found under the id" in each and "is complete" not in each for each in letters)
    assert ["for that address or number" in each for each in letters] == [True, False]
    assert ["found them to be other people" in each for each in letters] == [False, True]
    assert acme.agent.recalled("tea", "carol") == ["Likes tea"]


def test_a_person_of_whom_nothing_is_kept_or_a_second_spelling_does_not_end_the_search(acme, desk):
    acme.agent.remember("Likes tea", "greta@example.org")
    acme.agent.remember("Likes coffee", "GRETA@example.org")
    acme.portal("Greta@example.org")
    for name, others in ("Greta@example.org", 2), ("greta@example.org", 2):
        request = desk.file("portability", name)
        assert len(desk.read(request)["candidates"]) == others
    assert decide(desk, request, "GRETA@example.org", "picked")["status"] == "waiting"
    assert desk.do(request, "dismiss-candidates")["status"] == "received"
    assert len(acme.agent.results("/memories", subject="greta@example.org")) == 2


def test_a_search_waits_for_an_index_that_is_far_behind(acme, desk, monkeypatch):
    monkeypatch.setattr(index, "MAX_UNINDEXED", 1)
    acme.agent.remember("Call +44 20 7946 0018", "cust_1")
    known, unknown = erase(acme.agent, "020 7946 0018"), erase(acme.agent, "nobody")
    assert (known["status"], known["candidates"], unknown["status"]) == ("waiting", [], "waiting")
    work()
    work()
    assert [each["subject"] for each in desk.read(known["id"])["candidates"]] == ["cust_1"]
    assert desk.read(unknown["id"])["status"] == "completed"
    assert desk.do(known["id"], "cancel")["status"] == "cancelled"

    ok(acme.agent.delete("/memories", subject="cust_1"))
    work()
    with acme.entered():
        assert not MatchKey.objects.filter(version__isnull=False).exists()


def test_the_id_of_a_request_can_be_corrected_until_it_starts(acme, desk):
    acme.agent.remember("Likes tea", "cust_1")
    request = desk.file("portability", "bob", details="A copy, please")
    desk.do(request, "identity", method="Called bob")
    path = f"/privacy-requests/{request}"
    assert ok(desk.api.patch(path, {"subject": "CUST_1"}))["status"] == "waiting"
    amended = ok(desk.api.patch(path, {"subject": "cust_1"}))
    wanted = {
        "status": "received",
        "candidates": [],
        "identity_confirmed_on": None,
        "details": "A copy, please",
    }
    assert amended.items() >= wanted.items()
    assert desk.api.results("/privacy-requests", subject="bob") == []
    desk.do(request, "approve")
    assert refusal(desk.api.patch(path, {"subject": "bob"})) == (409, "request_started")
    acme.portal().post("/portal/data/ask/access")
    own = desk.api.results("/privacy-requests", subject="alice")[0]["id"]
    assert refusal(desk.api.patch(f"/privacy-requests/{own}", {"subject": "cust_1"})) == (409, "from_portal")


def test_a_no_from_someone_not_yet_seen_is_kept_for_when_they_appear(acme, desk):
    acme.agent.remember("Pays monthly", "cust_1", purpose="billing")
    with turned_back():
        objection = desk.read(desk.run("objection", "Ines@example.com", purposes=["billing"]))
        restriction = desk.read(desk.run("restriction", "newcomer"))
    replay()
    assert "We have kept your objection" in objection["reply"]
    assert "We have kept your restriction" in restriction["reply"]
    assert acme.agent.write("Pays by card", "ines@example.com", purpose="billing").status_code == 422
    assert acme.agent.write("Likes tea", "newcomer").json()["reasons"][0]["code"] == "restricted"

    desk.run("objection", "olaf@example.com", purposes=["billing"])
    ok(alias(acme.agent, "cust_1", "Olaf@example.com"))
    assert acme.agent.results("/memories", subject="cust_1") == []


def test_someone_who_is_only_named_by_others_is_searched_for(acme, desk):
    acme.share("Nora Example covers the Friday shift")
    ok(acme.admin.post("/memories", {"text": "Ask Nono about rotas", "scope": "tenant"}))
    found, withheld = (desk.file("access", "nora.example@example.com") for _ in range(2))
    desk.do(withheld, "approve")
    work()
    desk.do(withheld, "mentions/leave-out")
    desk.do(withheld, "release")
    desk.do(found, "approve", names=["Nono"])
    work()
    answer = desk.read(withheld)
    assert (answer["status"], answer["nothing_held"]) == ("completed", False)
    assert "have left them out" in answer["reply"]

    first, second = desk.api.results(f"/privacy-requests/{found}/mentions")
    for mention in first, second:
        desk.do(found, f"mentions/{mention['id']}", decision="include")
    desk.do(found, "release")
    work()
    desk.ask_for_access("nora.example@example.com", found)
    data, _page = unpacked(desk.api.get(f"/privacy-requests/{found}/package"))
    assert sorted(texts(data["mentions"])) == ["Ask Nono about rotas", "Nora Example covers the Friday shift"]


def test_an_officer_picks_on_the_requests_page(acme, desk):
    acme.agent.remember("Likes tea", "carol")
    console, request = acme.console("compliance"), desk.file("access", "Carol")
    page = f"/console/requests/{request}"
    assert "Who is meant? No one has the id that was given" in words(console.get(page))
    assert console.get(f"{page}/approve")["Location"] == page
    picking = f"{page}/candidates/{desk.read(request)['candidates'][0]['id']}/pick"
    for _twice in range(2):
        picked = words(console.post(picking, follow=True))
        assert "The request now waits for approval" in picked
    assert "Person carol It gave the id Carol" in picked


def test_an_upgrade_works_out_open_requests_again(acme, desk):
    uk, opt_out = desk.file("access", regime="uk_gdpr"), desk.file("objection", regime="ccpa")
    closed = desk.file("objection", regime="ccpa")
    desk.do(closed, "refuse", ground="unfounded", reason="A bot")
    desk.do(uk, "identity", method="No reply", confirmed=False)
    right = {each: desk.read(each)["due_on"] for each in (uk, opt_out)}
    with acme.entered():
        PrivacyRequest.objects.update(due_on=date(2099, 1, 1), identity_confirmed_on=date(2026, 1, 1))
    apps = MigrationLoader(None).project_state().apps
    migration = import_module("workflows.migrations.0003_deadlines_again")
    migration.work_out_again(apps, SimpleNamespace(connection=connections["owner"]))
    with acme.entered():
        stored = {str(each.id): each.due_on.isoformat() for each in PrivacyRequest.objects.all()}
    assert stored == right | {closed: "2099-01-01"}
    assert (desk.read(closed)["due_on"], desk.read(uk)["identity_confirmed_on"]) == ("2099-01-01", None)
