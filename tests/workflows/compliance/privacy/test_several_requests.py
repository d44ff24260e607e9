"""Requests of one person that cross, as when a privacy tool sends them together."""

import pytest

from tests.workflows.compliance.requests.test_matching import decide, erase
from tests.workflows.people.linking import merge
from tests.world import ok, words, work


def test_erasing_no_one_leaves_their_other_requests_as_they_are(acme, desk):
    acme.share("Nora Example covers the Friday shift")
    access = desk.run("access", "nora.example@example.com")
    erasure = erase(acme.agent, "Nora.Example@example.com")
    assert "No one was found" in erasure["reply"]
    assert "begun to erase" not in erasure["reply"]
    objection = desk.file("objection", "Nora.Example@example.com")
    erase(acme.agent, "nora.example@example.com")
    work()
    assert desk.read(access)["undecided_mentions"] == 1
    assert len(desk.api.results("/privacy-requests", subject="NORA.EXAMPLE@example.com")) == 4
    page = words(acme.console("compliance").get(desk.read(erasure["id"])["receipt"]["url"]))
    assert "we will look again" in page
    assert "start afresh" not in page
    assert "We have kept your objection" in desk.do(objection, "approve")["reply"]


@pytest.mark.slow
def test_an_erasure_overtakes_earlier_requests_and_spares_later_ones(acme, desk):
    unmet = desk.file("portability", "nora.example")
    acme.agent.remember("Likes tea", "nora.example")
    acme.share("Nora Example covers the Friday shift")
    access, objection = desk.run("access", "nora.example"), desk.file("objection", "nora.example")
    erase(acme.agent, "nora.example")
    later = desk.file("objection", "nora.example")
    work()
    for answer in desk.read(access), desk.do(objection, "approve"), desk.do(unmet, "approve"):
        assert (answer["status"], answer["subject"]) == ("completed", None)
        assert answer["reply"].split("\n\n")[1:-1] == [
            "Your data has been erased, so nothing is left that this request could apply to."
        ]
    assert "We have kept your objection" in desk.do(later, "approve")["reply"]
    assert acme.agent.write("Likes tea", "nora.example").status_code == 422


@pytest.mark.slow
def test_an_erasure_from_the_portal_of_a_second_spelling_waits_for_an_officer(acme, desk):
    desk.configure(grace_hours=0)
    acme.agent.remember("Likes tea", "mara.quill@example.com")
    names = "Mara.Quill@example.com", "unmet@example.com"
    links = [acme.portal(name).post("/portal/data/erase")["Location"] for name in names]
    work()
    second, unmet = (desk.api.results("/privacy-requests", subject=name)[0]["id"] for name in names)
    reader = acme.console("auditor")
    assert "Our staff will answer by" in words(reader.get(links[0]))
    assert "We found no memories under this id" in words(reader.get(links[1]))
    assert "is complete" not in desk.read(unmet)["reply"]
    assert decide(desk, second, "mara.quill@example.com", "picked")["status"] == "running"
    work()
    answer = desk.read(second)
    assert (answer["receipt"]["erased"]["memories"], "is complete" in answer["reply"]) == (1, True)


def test_picking_starts_no_erasure_while_proof_is_awaited(acme, desk):
    acme.agent.remember("Likes tea", "carol")
    copy, request = desk.file("access", "Carol"), erase(acme.agent, "Carol")["id"]
    desk.do(request, "ask-for-proof", reason="A reply from the address on file")
    assert decide(desk, request, "carol", "picked")["status"] == "received"
    page = words(acme.console("compliance").get(f"/console/requests/{request}"))
    assert "Hand that over first" in page
    assert desk.read(copy)["number"] in page


def test_an_id_of_no_named_kind_stands_for_other_spellings_only_if_that_is_sure(acme, desk):
    acme.agent.remember("Likes tea", "cust_1")
    ok(merge(acme.agent, "Mara@example.com", "cust_1"))
    assert acme.agent.recalled("tea", "mara@example.com") == ["Likes tea"]
    desk.run("restriction", "12345678")
    assert [acme.agent.write("Likes tea", each).status_code for each in ("12345678", "1234-5678")] == [
        422,
        201,
    ]
