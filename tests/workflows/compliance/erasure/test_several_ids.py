"""Erasure and holds, for someone with several ids or with none that we know."""

from datetime import timedelta

import pytest
from django.utils import timezone

from governance.models import Alias, Subject
from governance.vault import keys
from tests.workflows.compliance.erasure.scene import erase, hold, id_of, release, state, texts
from tests.workflows.people.linking import alias, merge
from tests.world import ok, refusal, turned_back, words, work
from workflows.replay import replay

pytestmark = pytest.mark.slow


def older_word(world, subject):
    yesterday = timezone.now() - timedelta(days=1)
    return world.agent.write("Likes tea", subject, observed_at=yesterday.isoformat())


def test_an_erasure_covers_every_id_and_key_also_after_a_restore(acme):
    acme.agent.remember("Likes tea", "cust_1")
    acme.agent.remember("Likes coffee", "old-account")
    both = [id_of(acme, "cust_1"), id_of(acme, "old-account")]
    with turned_back():
        ok(merge(acme.agent, "old-account", "cust_1"))
        ok(alias(acme.agent, "cust_1", "mara@example.com"))
        request = erase(acme, "Mara@Example.com")
        receipt = state(acme, request)["receipt"]
        assert (receipt["erased"]["memories"], receipt["person_found"], receipt["searched"]) == (2, True, [])
    replay()
    work()
    with acme.entered():
        assert not keys.living().filter(id__in=both).exists()
        assert (Subject.objects.filter(id__in=both).count(), Alias.objects.count()) == (0, 0)
    assert texts(acme) == []
    for name in ("cust_1", "old-account", "MARA@example.com"):
        assert older_word(acme, name).json()["reasons"][0]["code"] == "forgotten"
        assert len(acme.compliance.results("/privacy-requests", subject=name)) == 1


def test_an_alias_of_someone_whose_erasure_waits_starts_afresh_and_still_finds_their_hold(acme):
    acme.agent.remember("Likes tea", "cust_1")
    ok(alias(acme.agent, "cust_1", "mara@example.com"))
    held = hold(acme, "Mara@example.com")
    request = erase(acme, "cust_1")
    acme.agent.remember("Likes cocoa", "mara@example.com")
    assert acme.agent.recalled("likes", "mara@example.com") == ["Likes cocoa"]
    assert [each["id"] for each in acme.compliance.results("/holds", subject="mara@example.com")] == [held]
    release(acme, held)
    work()
    assert (state(acme, request)["status"], texts(acme)) == ("completed", ["Likes cocoa"])


def test_a_receipt_for_no_one_says_so_and_what_was_searched(acme):
    receipt = state(acme, erase(acme, "nobody@example.com"))["receipt"]
    assert receipt["person_found"] is False
    page = words(acme.portal("bob").get(receipt["url"]))
    assert "No one was found under the id" in page
    assert "for that address or number" in page


def test_a_hold_makes_no_one_unasked(acme):
    acme.agent.remember("Likes tea", "carol")
    answer = acme.compliance.post("/holds", {"subject": "Carol", "reason": "A dispute"})
    assert refusal(answer) == (409, "unknown_subject")
    assert [each["subject"] for each in answer.json()["similar"]] == ["carol"]

    console, people = acme.console("compliance"), acme.compliance.results("/subjects")
    form = console.get("/console/holds/new").context["form"].initial | {"memories": ""}
    form |= {"subject": "Carol", "ground": "legal_claims", "reason": "A dispute"}
    for confirmed in ("", "Caroline"):
        page = words(console.post("/console/holds/new", form | {"new_subject": confirmed}))
        assert "no hold was placed" in page
        assert "enter their id: carol" in page
    assert (acme.compliance.results("/holds"), acme.compliance.results("/subjects")) == ([], people)
    page = words(console.post("/console/holds/new", form | {"new_subject": "Carol"}, follow=True))
    assert "The hold is in force" in page
    assert "are not held. If one is the same person, merge the two: carol" in page


def test_mem0s_client_is_not_told_that_someone_is_erased_while_staff_decide_who_is_meant(acme):
    acme.agent.remember("Likes tea", "carol")
    users = "http://testserver/compat/mem0/v2/entities/user"
    answer = acme.agent.delete(f"{users}/Carol/")
    assert (answer.status_code, answer.json()["code"]) == (409, "awaits_match")
    assert "No one was found" in ok(acme.agent.delete(f"{users}/zebedee/"))["message"]
