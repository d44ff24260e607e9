import pytest

from governance.models import Alias
from tests.workflows.people.linking import alias
from tests.world import at_once, ok, refusal, turned_back, words
from workflows.replay import replay


def test_an_alias_works_wherever_the_id_does(acme, globex):
    acme.agent.remember("Likes tea", "cust_8841")
    added = alias(acme.agent, "cust_8841", "Mara.Quill@example.com")
    again = alias(acme.compliance, "mara.quill@example.com", "MARA.QUILL@example.com")
    assert (added.status_code, again.status_code, again.json()["id"]) == (201, 200, added.json()["id"])
    ok(alias(acme.agent, "cust_8841", "+44 20 7946 0018", "phone"))
    ok(alias(acme.agent, "cust_8841", "crm-77", "id"))

    acme.agent.remember("Likes green tea", "0044 (0)20 7946-0018")
    for name in ("cust_8841", "mara.quill@EXAMPLE.com", "+442079460018", "crm-77"):
        assert sorted(acme.agent.recalled("tea", name)) == ["Likes green tea", "Likes tea"]
    assert acme.agent.recalled("tea", "CRM-77") == globex.agent.recalled("tea", "crm-77") == []
    assert len(acme.key(subject="crm-77").recalled("tea", "mara.quill@example.com")) == 2
    assert "Likes green tea" in words(acme.portal("crm-77").get("/portal/"))
    (person,) = acme.auditor.results("/subjects", subject="crm-77")
    assert [each["type"] for each in person["aliases"]] == ["email", "phone", "id"]
    with acme.entered():
        assert all(b"uill" not in each for each in Alias.objects.values_list("value", flat=True))
    assert "uill" not in str(acme.events())

    ok(acme.agent.delete(f"/subjects/aliases/{person['aliases'][2]['id']}"))
    assert acme.agent.recalled("tea", "crm-77") == []


def test_an_alias_is_no_one_elses_and_is_of_its_kind(acme):
    for name in ("alice", "bob", "Carol@example.com"):
        acme.agent.remember("Likes tea", name)
    ok(alias(acme.agent, "bob", "bob@example.com"))
    for value, kind in ("bob", "id"), ("BOB@example.com", "email"), ("Bob@example.com", "id"):
        assert refusal(alias(acme.agent, "alice", value, kind)) == (409, "alias_taken")
    assert refusal(alias(acme.agent, "alice", "carol@example.com")) == (409, "alias_taken")
    for value, kind in ("alice at home", "email"), ("call me", "phone"), ("+44 20", "phone"), ("*", "id"):
        assert alias(acme.agent, "alice", value, kind).json()["errors"][0]["field"] == "alias"
    assert refusal(alias(acme.key(subject="alice"), "alice", "a@example.com")) == (403, "bound_key")
    assert refusal(alias(acme.compliance, "Alice", "a@example.com")) == (400, "unknown_subject")

    racing = at_once(
        *(lambda name=name: alias(acme.agent, name, "new@example.com") for name in ("alice", "bob"))
    )
    assert sorted(each.status_code for each in racing) == [201, 409]


@pytest.mark.replays("alias.added", "alias.removed")
def test_a_restore_neither_loses_an_alias_nor_brings_one_back(acme):
    acme.agent.remember("Likes tea")
    former = ok(alias(acme.agent, "alice", "old@example.com"))
    with turned_back():
        ok(acme.agent.delete(f"/subjects/aliases/{former['id']}"))
        ok(alias(acme.agent, "alice", "new@example.com"))
        ok(alias(acme.agent, "newcomer", "newcomer@example.com"))
    replay()
    assert acme.agent.recalled("tea", "NEW@example.com") == ["Likes tea"]
    assert acme.agent.recalled("tea", "old@example.com") == []
    assert acme.agent.results("/subjects", subject="newcomer@example.com")[0]["subject"] == "newcomer"


def test_an_officer_adds_an_alias_and_is_offered_a_merge_for_one_that_is_taken(acme):
    for name in ("carol", "Carol@example.com"):
        acme.agent.remember("Likes tea", name)
    console = acme.console("compliance")
    assert "These come close: carol" in words(console.post("/console/people", {"query": "CAROL"}))
    page = console.post("/console/people", {"query": "carol"})["Location"]
    added = console.post(f"{page}/add-alias", {"type": "id", "alias": "<crm-77>"}, follow=True)
    assert "The alias is added" in words(added)
    assert "<crm-77> Other id" in words(added)
    taken = console.post(f"{page}/add-alias", {"type": "email", "alias": "carol@example.com"})
    assert "Preview a merge with Carol@example.com" in words(taken)
