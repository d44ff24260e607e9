from datetime import timedelta

import pytest

from memories.models import Version
from tests.world import at_once, ok, turned_back, words, work
from workflows.replay import replay

ALLERGY = "Allergic to peanuts"


def choose(world, granted, *categories, **fields):
    return ok(
        world.agent.post(
            "/consents", {"subject": "alice", "granted": granted, "categories": categories, **fields}
        )
    )


def stored(world):
    with world.entered():
        return sorted(version.content.text for version in Version.objects.all())


def test_one_tap_gives_consent_and_releases_what_waited_for_it(acme, clock):
    memory_id = acme.agent.remember(ALLERGY)
    acme.agent.remember("Has asthma")
    acme.agent.remember("Is a practising Catholic")
    reply = acme.agent.recall("peanuts")
    assert (reply["results"], reply["standing"], reply["waiting"]) == ([], [], 3)

    portal = acme.portal()
    assert "This is about your health" in words(portal.get("/portal/"))
    portal.post(f"/portal/memories/{memory_id}/1/accept")
    clock.shift(timedelta(days=8))
    work()

    assert set(acme.agent.recalled("Suggest a dinner")) == {ALLERGY, "Has asthma"}
    assert stored(acme) == [ALLERGY, "Has asthma"]
    assert acme.agent.write("Has diabetes").status_code == 201


def test_what_is_not_agreed_to_within_seven_days_is_gone(acme, clock):
    memory_id = acme.agent.remember(ALLERGY)
    clock.shift(timedelta(days=7, seconds=1))
    assert acme.agent.post(f"/memories/{memory_id}/accept", {"version": 1}).status_code == 404
    choose(acme, True, "health")
    assert (acme.agent.recalled("peanuts"), acme.agent.recall("x")["waiting"]) == ([], 0)
    work()
    assert stored(acme) == []


def test_consent_is_for_one_category_one_purpose_and_one_person(acme):
    choose(acme, True, "health")
    replies = (
        acme.agent.write(ALLERGY),
        acme.agent.write(ALLERGY, purpose="billing"),
        acme.agent.write(ALLERGY, "bob"),
        acme.agent.write("Votes Labour"),
    )
    assert [reply.status_code for reply in replies] == [201, 202, 202, 202]


def test_consent_does_not_stand_in_for_review(acme):
    memory_id = acme.agent.remember(ALLERGY, source="document")
    choose(acme, True, "health")
    (waiting,) = acme.agent.results("/waiting", subject="alice")
    assert (waiting["text"], waiting["status"], waiting["awaits"]) == (ALLERGY, "pending_review", ["review"])
    assert acme.agent.recalled("peanuts") == []
    ok(acme.agent.post(f"/memories/{memory_id}/accept", {"version": 1}))
    assert acme.agent.recalled("peanuts") == [ALLERGY]


def test_withdrawing_a_category_deletes_it_from_histories_too_and_keeps_the_record(acme):
    choose(acme, True, "health")
    acme.agent.remember(ALLERGY)
    acme.agent.remember("Has diabetes, so no sugar", key="tea")
    tea = acme.agent.remember("Likes tea", key="tea")
    choose(acme, False, "health")

    assert acme.agent.recalled("peanuts and tea") == ["Likes tea"]
    choose(acme, True, "health")
    assert acme.agent.recalled("peanuts and tea") == ["Likes tea"]
    assert "diabetes" not in acme.agent.get(f"/memories/{tea}/versions").text
    work()
    assert stored(acme) == ["Likes tea"]
    assert [each["act"] for each in acme.agent.results("/consents", subject="alice")] == [
        "granted",
        "withdrawn",
        "granted",
    ]


def test_an_objection_ends_one_purpose(acme):
    acme.agent.remember("Likes tea")
    acme.agent.remember("Pays for tea yearly", purpose="billing")
    acme.share("Tea is at four")
    assert choose(acme, False)["act"] == "objected"

    reply = acme.agent.recall("tea")
    assert (reply["results"], ok(acme.agent.get(f"/traces/{reply['trace_id']}"))["query"]) == ([], None)
    assert acme.agent.write("Likes jazz").json()["reasons"][0]["code"] == "consent_required"
    assert acme.agent.recalled("tea", purpose="billing") == ["Pays for tea yearly"]
    work()
    assert stored(acme) == ["Pays for tea yearly", "Tea is at four"]


def test_a_write_that_races_an_objection_does_not_survive_it(acme):
    at_once(lambda: choose(acme, False), *[lambda n=n: acme.agent.write(f"Likes tea {n}") for n in range(5)])
    work()
    assert stored(acme) == []


def test_a_purpose_that_rests_on_consent_keeps_and_recalls_nothing_without_it(acme):
    acme.agent.remember("Likes tea")
    ok(acme.admin.patch("/purposes/personalization", {"basis": "consent"}))
    assert acme.agent.recalled("tea") == []
    reply = ok(acme.agent.write("Likes green tea"))
    assert (reply["outcome"], reply["reasons"][0]["code"]) == ("pending_consent", "consent_required")

    acme.portal().post("/portal/choices/purposes/personalization", {"granted": "yes"})
    assert len(acme.agent.recalled("tea")) == 2


def test_a_receipt_keeps_the_notice_that_was_agreed_to(acme):
    ok(acme.admin.patch("/purposes/personalization", {"notice": "To help you"}))
    portal = acme.portal()
    agreed = portal.post("/portal/choices/purposes/personalization", {"granted": "yes", "category": "health"})
    ok(acme.admin.patch("/purposes/personalization", {"notice": "To sell to you"}))
    acme.agent.remember(ALLERGY)

    page = words(portal.get("/portal/choices"))
    assert "This notice has changed since you agreed" in page
    assert "Withdraw, and delete 1 memory" in page
    portal.post("/portal/choices/purposes/personalization", {"granted": "no"})
    assert "Notice, version 2 To help you" in words(portal.get(agreed["Location"]))
    assert [each["text"] for each in acme.agent.results("/purposes/personalization/notices")] == [
        "To sell to you",
        "To help you",
        "",
    ]


def test_learning_and_recall_pause_separately(acme):
    memory_id, portal = acme.agent.remember("Likes tea"), acme.portal()
    portal.post("/portal/choices/learning", {"paused": "yes"})
    assert acme.agent.write("Likes jazz").json()["reasons"][0]["code"] == "learning_paused"
    portal.post(f"/portal/memories/{memory_id}/correct", {"text": "Likes green tea"})
    assert acme.agent.recalled("tea") == ["Likes green tea"]

    ok(acme.agent.patch("/choices", {"subject": "alice", "learning_paused": False, "recall_paused": True}))
    assert list(ok(acme.agent.write("Likes black tea"))["memory"]) == ["id"]
    assert acme.agent.recalled("tea") == []
    assert "Likes" not in acme.agent.get("/memories", subject="alice").text

    portal.post("/portal/choices/recall", {"paused": "no"})
    assert len(acme.agent.recalled("tea")) == 2


def test_a_restore_undoes_no_withdrawal_and_loses_no_receipt(acme):
    choose(acme, True, "health")
    acme.agent.remember(ALLERGY)
    with turned_back():
        record = choose(acme, False, "health")
    assert acme.agent.recalled("peanuts")
    replay()
    assert acme.agent.recalled("peanuts") == []
    assert acme.agent.write("Has asthma").status_code == 202
    assert ok(acme.agent.get(f"/consents/{record['id']}")) == record


PROPOSALS = {
    "by request": lambda agent, private: agent.post(f"/memories/{private}/share", {"team": "support"}),
    "by repeating it": lambda agent, private: agent.write(
        "knows the OLD billing system.", scope="team", team="support"
    ),
    "by deriving": lambda agent, private: agent.write(
        "Ask Alice about billing", scope="team", team="support", derived_from=[private]
    ),
    "a special category": lambda agent, private: agent.write(
        "Alice in billing has diabetes", scope="team", team="support"
    ),
}


@pytest.mark.parametrize("way", PROPOSALS)
def test_sharing_needs_the_persons_agreement_then_review_and_can_be_taken_back(acme, way):
    ok(acme.admin.post("/teams/support/members", {"subject": "bob"}))
    reply = ok(PROPOSALS[way](acme.agent, acme.agent.remember("Knows the old billing system")))
    shared, portal = reply["memory"]["id"], acme.portal()
    assert reply["outcome"] == "pending_consent"
    assert (
        acme.agent.patch(f"/memories/{shared}", {"text": "Reworded, about billing"}).json()["outcome"]
        == "pending_consent"
    )
    assert (acme.admin.results("/reviews"), acme.admin.get(f"/memories/{shared}").status_code) == ([], 404)
    assert acme.portal("bob").post(f"/portal/memories/{shared}/2/accept").status_code == 404

    assert "share this with the Support team" in words(portal.get("/portal/"))
    portal.post(f"/portal/memories/{shared}/2/accept")
    assert acme.agent.recalled("billing", "bob") == []
    assert [each["text"] for each in acme.admin.results(f"/memories/{shared}/versions")] == [
        None,
        "Reworded, about billing",
    ]
    ok(acme.reviewer.decide(acme.reviewer.review_of(shared), "resubmit", text="Edited, about billing"))
    ok(acme.admin.decide(acme.admin.review_of(shared)))
    assert acme.agent.recalled("billing", "bob") == ["Edited, about billing"]

    portal.post(f"/portal/memories/{shared}/unshare")
    assert acme.agent.recalled("billing", "bob") == []
    assert acme.agent.recalled("billing") == ["Knows the old billing system"]


def test_the_person_can_share_a_memory_themselves(acme):
    acme.portal().post(
        f"/portal/memories/{acme.agent.remember('Knows the old billing system', tags=['private'])}/share",
        {"team": "support"},
    )
    (review,) = acme.reviewer.results("/reviews")
    assert (review["memory"]["text"], review["memory"]["tags"]) == ("Knows the old billing system", [])
    assert acme.agent.results("/consents", subject="alice")[0]["act"] == "shared"


def test_nothing_personal_goes_to_every_tenant(acme):
    acme.agent.remember("Likes tea")
    assert [acme.agent.write(text, scope="global").status_code for text in ("Likes tea", ALLERGY)] == [
        422,
        422,
    ]
