from datetime import timedelta

from django.utils import timezone

from tests.world import ok, words, work


def test_a_guess_decays_and_ranks_below_what_the_person_said(acme, clock):
    guess = acme.agent.remember("Drinks tea daily", source="model_inference")
    acme.agent.remember("Drinks tea weekly")
    clock.shift(timedelta(days=45))
    assert ok(acme.agent.get(f"/memories/{guess}"))["confidence"] == 0.3
    assert acme.agent.recalled("Drinks tea daily or weekly?") == ["Drinks tea weekly", "Drinks tea daily"]


def test_of_two_equal_matches_the_more_recent_comes_first(acme):
    old = (timezone.now() - timedelta(days=400)).isoformat()
    first = acme.agent.remember("Likes tea", key="a", observed_at=old)
    second = acme.agent.remember("Likes tea", key="b")
    assert [each["id"] for each in acme.agent.recall("tea")["results"]] == [second, first]


def test_the_person_is_asked_before_something_important_expires_and_recall_alone_extends_nothing(acme, clock):
    kept, _ignored, _unused = (
        acme.agent.remember(text) for text in ("Always answer in French", "Likes tea", "Owns a kayak")
    )
    clock.shift(timedelta(days=170))
    acme.agent.recall("tea")
    work()
    portal = acme.portal()
    assert (acme.agent.recall("tea")["waiting"], words(portal.get("/portal/")).count("Still true?")) == (2, 2)

    portal.post(f"/portal/memories/{kept}/1/confirm")
    assert acme.agent.recall("tea")["waiting"] == 1
    clock.shift(timedelta(days=11))
    assert acme.agent.recalled("tea and kayaks") == ["Always answer in French"]


def test_a_team_is_asked_in_its_review_queue(acme, clock):
    renewed, _unanswered = (
        acme.share("Staging is rebuilt on Sundays"),
        acme.share("The staging logs are kept a week"),
    )
    clock.shift(timedelta(days=170))
    acme.agent.recall("staging")
    work()
    review = acme.reviewer.review_of(renewed)
    assert [reason["code"] for reason in review["reasons"]] == ["renewal"]
    ok(acme.reviewer.decide(review))
    clock.shift(timedelta(days=11))
    work()
    assert (acme.agent.recalled("staging"), acme.admin.results("/reviews")) == (
        ["Staging is rebuilt on Sundays"],
        [],
    )


def test_the_person_decides_what_is_standing(acme):
    memory_id, portal = acme.agent.remember("Owns a kayak"), acme.portal()
    for answer, expected in (("yes", ["Owns a kayak"]), ("no", [])):
        portal.post(f"/portal/memories/{memory_id}/standing", {"standing": answer})
        assert acme.agent.recalled("Summarise this incident") == expected
