"""What a person has decided about a memory holds against whatever an agent sends next."""

import pytest
from django.utils import timezone

from memories.models import Block
from tests.browsing import forms_in
from tests.workflows.people.linking import merge
from tests.world import ok, refusal, turned_back, words, work
from workflows.replay import replay

BEAGLE = "Has a beagle called Biscuit"


def code(response):
    reply = response.json()
    return reply["reasons"][0]["code"] if reply["outcome"] == "rejected" else reply["outcome"]


def shared_copy(acme, memory_id, approved=True):
    copy = ok(acme.agent.post(f"/memories/{memory_id}/share", {"team": "support"}))["memory"]["id"]
    ok(acme.agent.post(f"/memories/{copy}/accept", {"version": 1}))
    if approved:
        ok(acme.admin.decide(acme.admin.review_of(copy)))
    return copy


def test_a_no_stands_after_a_yes_to_its_category_and_the_yes_says_what_it_released(acme):
    texts = "Is HIV positive", "Tested positive for HIV", "Has diabetes", "Has asthma"
    declined, its_repeat, diabetes, asthma = map(acme.agent.remember, texts)
    with turned_back():
        ok(acme.agent.post(f"/memories/{declined}/decline", {"version": 1}))
    replay()
    waiting = {each["id"]: each["also_releases"] for each in acme.agent.results("/waiting", subject="alice")}
    assert waiting[diabetes] == [asthma]

    portal = acme.portal()
    page = words(portal.post(f"/portal/memories/{diabetes}/1/accept", follow=True))
    assert "also released 1 other memory" in page
    assert "Your yes also released Has asthma" in page
    assert [each["id"] for each in acme.agent.results("/waiting", subject="alice")] == [its_repeat]
    again = [acme.agent.write(text) for text in ("Is HIV positive", "Has HIV", "Has migraines")]
    assert list(map(code, again)) == ["declined", "declined", "stored"]

    choices = words(portal.get("/portal/choices"))
    assert ("A memory that you declined" in choices, "HIV" in choices) == (True, False)
    with acme.entered():
        assert Block.objects.get().content.text == ""
    (block,) = acme.agent.results("/blocks", subject="alice")
    ok(acme.agent.delete(f"/blocks/{block['id']}"))
    assert code(acme.agent.write("Is HIV positive")) == "stored"


def test_a_declined_edit_or_share_leaves_the_memory_itself_alone(acme):
    memory_id = acme.agent.remember("Likes tea", key="drink")
    edit = {"key": "drink", "metadata": {"religion": "Catholic"}}
    assert code(acme.agent.patch(f"/memories/{memory_id}", edit)) == "pending_consent"
    offer = acme.agent.remember("Likes tea", scope="tenant")
    with turned_back():
        ok(acme.agent.post(f"/memories/{memory_id}/decline", {"version": 2}))
        ok(acme.agent.post(f"/memories/{offer}/decline", {"version": 1}))
    replay()

    assert acme.agent.results("/waiting", subject="alice") == []
    again = [acme.agent.write("Likes tea", **each) for each in (edit, {"scope": "tenant"}, {"key": "drink"})]
    assert list(map(code, again)) == ["declined", "declined", "duplicate"]
    first, second = acme.agent.remember("Has asthma"), acme.agent.remember("Has migraines")
    assert ok(acme.agent.post(f"/memories/{first}/accept", {"version": 1}))["released"] == [second]


def test_the_decisions_of_someone_who_is_merged_in_still_hold(acme, clock):
    learned = timezone.now().isoformat()
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Lives in Lisbon', 'visitor', key='home')}"))
    ok(acme.agent.post(f"/memories/{acme.agent.remember('Has asthma', 'visitor')}/decline", {"version": 1}))
    ok(acme.agent.post("/consents", {"subject": "alice", "granted": True, "categories": ["health"]}))
    clock.shift(30 * 86_400)
    work()
    ok(merge(acme.compliance, "visitor", "alice"))

    again = [
        acme.agent.write("Lives in Lisbon", observed_at=learned),
        acme.agent.write("Rents a flat", key="home", observed_at=learned),
        acme.agent.write("Has asthma"),
    ]
    assert list(map(code, again)) == ["forgotten", "forgotten", "declined"]


@pytest.mark.replays("suppressed")
def test_a_pause_holds_against_rewordings_and_the_shared_copy_until_the_person_ends_it(acme):
    memory_id, earlier = acme.agent.remember(BEAGLE), acme.agent.remember("Her beagle's name is Biscuit")
    copy, other = shared_copy(acme, memory_id), acme.agent.remember("Has a cat called Mochi", key="pet")
    with turned_back():
        done = acme.portal().post(f"/portal/memories/{memory_id}/pause", follow=True)
        assert "2 other memories or shared copies too" in words(done)
    replay()
    acme.agent.remember("Has a beagle named Biscuit")
    assert acme.agent.recalled("beagle Biscuit cat") == ["Has a cat called Mochi"]
    acme.agent.remember("Owns a beagle called Biscuit", key="pet")
    assert acme.agent.recalled("beagle Biscuit cat") == []
    assert code(acme.agent.write("Has a beagle named Biscuit", scope="tenant")) == "pending_consent"
    assert refusal(acme.admin.post(f"/memories/{copy}/resume")) == (409, "paused_by_person")

    ok(acme.agent.post(f"/memories/{earlier}/pause"))  # from now on, it is paused in its own right
    ok(acme.agent.post(f"/memories/{memory_id}/resume"))
    served = {each["id"] for each in acme.agent.recall("beagle Biscuit")["results"]}
    assert (memory_id in served, earlier in served) == (True, False)
    ok(acme.agent.post(f"/memories/{earlier}/resume"))
    served = {each["id"] for each in acme.agent.recall("beagle Biscuit")["results"]}
    assert (len(served), {copy, other} <= served) == (5, True)


def test_resuming_says_when_assistants_still_cannot_use_it(acme):
    memory_id, portal = acme.agent.remember(BEAGLE), acme.portal()

    def resumed(**options):
        portal.post(f"/portal/memories/{memory_id}/pause", follow=True)
        return portal.post(f"/portal/memories/{memory_id}/resume", follow=True, **options)

    assert "Assistants can use it again." in words(resumed())
    ok(acme.agent.patch("/choices", {"subject": "alice", "recall_paused": True}))
    assert "Resumed. You have paused all recall" in words(resumed())
    assert resumed(headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_forgetting_names_the_shared_copies_and_takes_them_along(acme):
    portal = acme.portal()
    for text, approved, told in (
        (BEAGLE, True, "is in use"),
        ("Plays the cello", False, "is not in use yet"),
    ):
        memory_id = acme.agent.remember(text)
        copy = shared_copy(acme, memory_id, approved)
        assert f"This shared copy {told}" in words(portal.get(f"/portal/memories/{memory_id}/forget"))
        done = portal.post(f"/portal/memories/{memory_id}/forget", follow=True)
        assert "Its shared copy is withdrawn" in words(done)
        assert (acme.admin.get(f"/memories/{copy}").status_code, acme.admin.results("/reviews")) == (404, [])


@pytest.mark.replays("memory.standing")
def test_always_using_or_confirming_a_record_leaves_it_to_its_source(acme):
    record = {"key": "plan", "source": "trusted_system"}
    memory_id = acme.agent.remember("Is on the basic plan", **record)
    with turned_back():
        acme.portal().post(f"/portal/memories/{memory_id}/standing", {"standing": "yes"})
    replay()
    page = words(acme.portal().post(f"/portal/memories/{memory_id}/1/confirm", follow=True))
    assert ("From our records" in page, "You wrote this" in page) == (True, False)
    assert acme.agent.recalled("weather") == ["Is on the basic plan"]

    assert code(acme.agent.write("Is on the premium plan", **record)) == "stored"
    assert acme.agent.recalled("weather") == ["Is on the premium plan"]
    ok(acme.agent.post(f"/memories/{memory_id}/standing", {"standing": False}))
    assert acme.agent.recalled("weather") == []


def test_a_withdrawal_shows_what_will_go_and_asks_again_if_that_has_grown(acme):
    health = {"subject": "alice", "categories": ["health"]}
    ok(acme.agent.post("/consents", health | {"granted": True}))
    asthma, portal = acme.agent.remember("Has asthma"), acme.portal()
    acme.agent.remember("Plays the cello")
    assert ok(acme.agent.post("/consents/preview", health)) == {"memories": [asthma], "wordings": 0}

    def form(page, button):
        return next(each for each in forms_in(page.text) if button in each.text)

    asked = form(portal.get("/portal/choices"), "Withdraw").send(portal, category="health")
    assert ("Has asthma" in words(asked), "cello" in words(asked)) == (True, False)
    acme.agent.remember("Has diabetes")
    again = form(asked, "Stop, and delete 1 memory").send(portal, granted="no")
    assert "Nothing is deleted yet" in words(again)
    assert len(acme.agent.results("/memories", subject="alice")) == 3
    form(again, "Stop, and delete 2 memories").send(portal, granted="no")
    assert [each["text"] for each in acme.agent.results("/memories", subject="alice")] == ["Plays the cello"]
    assert "Plays the cello" in words(portal.get("/portal/choices/purposes/personalization/withdraw"))
