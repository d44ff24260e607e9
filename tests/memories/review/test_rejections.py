from datetime import timedelta

import pytest

from tests.browsing import form_on
from tests.workflows.compliance.privacy.desk import Desk
from tests.world import ok, refusal, turned_back, words, work
from workflows import replay

TEXT, REASON = "Refunds need no receipt", "Finance wants a receipt for every refund"


def propose(world, text=TEXT, subject="alice", team="support"):
    return world.agent.write(text, subject, scope="team", team=team)


def rejected(world):
    review = world.admin.review_of(ok(propose(world))["memory"]["id"])
    return ok(world.admin.decide(review, "reject", reason=REASON))


@pytest.mark.parametrize("again", [TEXT, " refunds need  NO receipt."])
def test_the_same_proposal_is_refused_with_the_reason_whoever_makes_it(acme, again):
    assert rejected(acme)["remembered"]
    response = propose(acme, again, "bob")
    (reason,) = response.json()["reasons"]
    assert (response.status_code, reason["code"], REASON in reason["message"]) == (
        422,
        "rejected_before",
        True,
    )
    assert acme.admin.results("/reviews") == []
    assert propose(acme, again, team="finance").status_code == 202


def test_it_does_not_come_back_as_a_correction_or_after_its_proposal_is_deleted(acme):
    memory_id = rejected(acme)["memory"]["id"]
    for target in (memory_id, acme.share("Lockers are free")):
        assert acme.agent.patch(f"/memories/{target}", {"text": TEXT}).status_code == 422
    ok(acme.agent.delete(f"/memories/{memory_id}"))
    work()
    assert [each["code"] for each in propose(acme).json()["reasons"]] == ["rejected_before"]


def test_a_rewording_goes_to_review_and_shows_the_rejection(acme):
    earlier = rejected(acme)
    review = acme.admin.review_of(ok(propose(acme, "No receipt is needed for a refund"))["memory"]["id"])
    assert (review["resembles"]["id"], review["resembles"]["reason"]) == (earlier["id"], REASON)
    assert REASON in words(acme.console("reviewer").get(f"/console/reviews/{review['id']}"))
    assert acme.admin.review_of(ok(propose(acme, "Lockers are free"))["memory"]["id"])["resembles"] is None


def test_a_rejection_outlasts_its_text_and_can_still_be_found_and_lifted(acme, clock):
    review = rejected(acme)
    clock.shift(timedelta(days=40))
    work()
    assert propose(acme).status_code == 422
    (found,) = acme.reviewer.results("/reviews", status="rejected", query=TEXT)
    assert (found["id"], found["memory"]) == (review["id"], None)
    pages = acme.console("reviewer")
    form_on(pages, f"/console/reviews/{review['id']}", "Lift the rejection").send(pages)
    assert propose(acme).status_code == 202
    assert refusal(acme.reviewer.post(f"/reviews/{review['id']}/lift")) == (409, "not_rejected")


def test_rejecting_new_tags_does_not_reject_the_words_in_use(acme):
    memory_id = acme.share(TEXT)
    ok(acme.agent.patch(f"/memories/{memory_id}", {"tags": ["money"]}))
    assert not ok(acme.admin.decide(acme.admin.review_of(memory_id), "reject"))["remembered"]
    assert acme.agent.patch(f"/memories/{memory_id}", {"tags": ["refunds"]}).status_code == 202


@pytest.mark.replays("review.rejection_lifted")
def test_a_restore_does_not_bring_a_lifted_rejection_back(acme):
    review = rejected(acme)
    with turned_back():
        ok(acme.reviewer.post(f"/reviews/{review['id']}/lift"))
    replay.replay()
    assert propose(acme).status_code == 202


def test_another_key_does_not_make_it_another_proposal(acme):
    keyed = acme.agent.remember(TEXT, scope="team", team="support", key="refunds")
    ok(acme.admin.decide(acme.admin.review_of(keyed), "reject", reason=REASON))
    assert propose(acme).status_code == 422
    assert acme.agent.write(TEXT, scope="team", team="support", key="other").status_code == 422


def test_a_reason_that_says_something_sensitive_is_not_passed_to_agents(acme):
    review = acme.admin.review_of(ok(propose(acme))["memory"]["id"])
    ok(acme.admin.decide(review, "reject", reason="She is on sick leave for depression"))
    assert propose(acme).json()["reasons"][0]["message"] == "Reviewers have rejected this before."


def test_erasing_its_proposer_ends_a_rejection_even_after_its_text_has_gone(acme, clock):
    review = rejected(acme)
    clock.shift(timedelta(days=40))
    work()
    Desk(acme).run("erasure")
    after = ok(acme.admin.get(f"/reviews/{review['id']}"))
    assert (after["remembered"], after["reason"]) == (False, None)
    assert propose(acme, subject="bob").status_code == 202


def test_comments_go_with_anyone_who_proposed_an_earlier_wording(acme):
    memory_id = acme.share("The spare key is at reception", subject="bob")
    ok(acme.agent.patch(f"/memories/{memory_id}", {"subject": "alice", "text": "Alice has the spare key"}))
    review = acme.admin.review_of(memory_id)
    comments = f"/reviews/{review['id']}/comments"
    assert refusal(acme.admin.post(comments, {"text": "Alice has cancer"})) == (400, "sensitive")
    ok(acme.admin.post(comments, {"text": "It says that Alice has the spare key"}))
    ok(acme.agent.patch(f"/memories/{memory_id}", {"subject": "bob", "text": "The spare key is in the safe"}))
    assert len(acme.admin.results(comments)) == 1
    Desk(acme).run("erasure")
    assert acme.admin.results(comments) == []
