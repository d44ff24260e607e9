from datetime import timedelta

import pytest
from django.utils import timezone

from tests.world import SECRET, at_once, ok, refusal, work

TEXT, EDIT = "Staging is rebuilt on Sundays", "Staging is rebuilt on Mondays"


def propose(world, subject="alice", team="support", **fields):
    return world.admin.review_of(world.agent.remember(TEXT, subject, scope="team", team=team, **fields))


@pytest.mark.parametrize(
    "fields",
    [
        {"scope": "team", "team": "support"},
        {"scope": "application"},
        {"scope": "tenant"},
        {"scope": "global"},
    ],
)
def test_a_shared_memory_serves_only_once_approved_and_can_be_corrected_and_deleted(acme, fields):
    approver = acme.operator if fields["scope"] == "global" else acme.admin
    response = acme.agent.write(TEXT, **fields)
    body = response.json()
    path = f"/memories/{body['memory']['id']}"
    assert (response.status_code, body["outcome"], list(body["memory"])) == (202, "pending_review", ["id"])
    assert "shared_scope" in [reason["code"] for reason in body["reasons"]]
    assert acme.agent.recalled("staging") == acme.agent.results("/memories", scope=fields["scope"]) == []
    assert acme.planner.get(path).status_code == 404

    ok(approver.decide(approver.review_of(body["memory"]["id"])))
    assert acme.agent.recalled("staging") == [TEXT]
    assert [each["text"] for each in acme.agent.results("/memories", scope=fields["scope"])] == [TEXT]

    assert acme.agent.patch(path, {"text": EDIT}).status_code == 202
    review = approver.review_of(body["memory"]["id"])
    assert (review["current"]["text"], review["memory"]["text"]) == (TEXT, EDIT)
    assert acme.agent.recalled("staging") == [ok(acme.agent.get(path))["text"]] == [TEXT]
    ok(approver.decide(review))
    assert acme.agent.recalled("staging") == [EDIT]

    ok(acme.agent.delete(path))
    assert acme.agent.recalled("staging") == []


def test_an_unapproved_edit_is_not_readable_by_other_agents(acme):
    memory_id = acme.share(TEXT)
    acme.agent.patch(f"/memories/{memory_id}", {"text": EDIT})
    assert [each["text"] for each in acme.planner.results(f"/memories/{memory_id}/versions")] == [TEXT, None]


@pytest.mark.parametrize(
    "change",
    [
        {"text": EDIT},
        {"metadata": {"a": 1}},
        {"standing": True},
        {"expires_at": (timezone.now() + timedelta(days=9)).isoformat()},
    ],
)
def test_an_approval_is_bound_to_what_the_reviewer_saw(acme, change):
    seen = propose(acme)
    acme.agent.patch(f"/memories/{seen['memory']['id']}", change)
    assert refusal(acme.admin.decide(seen)) == (409, "review_changed")
    assert acme.agent.recalled("staging") == []


def test_a_rejection_keeps_its_reason_and_the_approved_version(acme):
    memory_id = acme.share(TEXT)
    acme.agent.patch(f"/memories/{memory_id}", {"text": EDIT})
    decided = ok(acme.reviewer.decide(acme.reviewer.review_of(memory_id), "reject", reason="It is Sundays"))
    assert (decided["status"], decided["reason"]) == ("rejected", "It is Sundays")
    assert acme.agent.recalled("staging") == [TEXT]
    assert acme.events(action="review.rejected")[0]["approval_id"] == decided["id"]
    assert "Sundays" not in str(acme.events())


def test_a_rejected_proposal_is_purged_after_a_month(acme, clock):
    review = propose(acme)
    ok(acme.admin.decide(review, "reject"))
    assert ok(acme.agent.get(f"/memories/{review['memory']['id']}"))["status"] == "rejected"
    clock.shift(timedelta(days=31))
    work()
    assert ok(acme.admin.get(f"/reviews/{review['id']}"))["memory"] is None


def test_of_two_racing_reviewers_one_wins(acme):
    review = propose(acme)
    replies = at_once(lambda: acme.admin.decide(review), lambda: acme.reviewer.decide(review, "reject"))
    assert sorted(reply.status_code for reply in replies) == [200, 409]
    assert len(acme.events(action="review.approved") + acme.events(action="review.rejected")) == 1


def test_no_one_approves_what_an_agent_proposed_for_them_even_after_unlinking(acme):
    review = propose(acme, subject="ada")
    (me,) = [post for post in acme.admin.results("/staff") if post["subject_id"]]
    assert refusal(acme.admin.decide(review)) == (403, "own_proposal")
    ok(acme.admin.patch(f"/staff/{me['id']}", {"subject": None}))
    assert refusal(acme.admin.decide(review)) == (403, "own_proposal")
    assert [event["result"] for event in acme.events(action="access.denied")] == ["own_proposal"] * 2
    ok(acme.reviewer.decide(review))


def test_no_one_approves_what_they_proposed_or_edited(acme):
    memory_id = ok(acme.admin.post("/memories", {"text": TEXT, "scope": "team", "team": "support"}))[
        "memory"
    ]["id"]
    review = acme.admin.review_of(memory_id)
    assert review["memory"]["source"]["type"] == "staff"
    assert acme.reviewer.decide(review, "resubmit", text=f"Use {SECRET}").status_code == 422
    assert acme.reviewer.decide(review, "resubmit", text=EDIT).status_code == 202

    edited = acme.admin.review_of(memory_id)
    assert [refusal(staff.decide(edited)) for staff in (acme.admin, acme.reviewer)] == [
        (403, "own_proposal")
    ] * 2
    ok(acme.hire("third", roles=["admin"]).decide(edited))
    assert acme.agent.recalled("staging") == [EDIT]


def test_a_lone_admin_can_switch_on_a_labelled_exception_which_ends_with_a_second_admin(acme):
    ok(acme.admin.patch("/tenant", {"self_approval": True}))
    assert ok(acme.admin.decide(propose(acme, subject="ada")))["self_approved"] is True
    assert acme.events(action="review.approved")[0]["details"]["self_approved"] is True

    acme.hire("second", roles=["admin"])
    assert acme.admin.decide(propose(acme, subject="ada", team="finance")).status_code == 403
    assert refusal(acme.admin.patch("/tenant", {"self_approval": True})) == (409, "several_admins")
    assert [event["details"]["enabled"] for event in acme.events(action="tenant.self_approval_set")] == [
        True,
        False,
    ]


def test_a_reviewer_sees_only_their_teams(acme):
    review = propose(acme, team="finance")
    assert acme.reviewer.results("/reviews") == []
    assert acme.reviewer.decide(review).status_code == 404


def test_deleting_a_proposal_withdraws_its_review(acme):
    review = propose(acme)
    ok(acme.agent.delete(f"/memories/{review['memory']['id']}"))
    assert acme.admin.results("/reviews") == []
    assert refusal(acme.admin.decide(review)) == (409, "review_closed")


def test_an_edit_that_waits_outlives_the_version_that_it_would_replace(acme, clock):
    memory_id = acme.share(TEXT)
    clock.shift(timedelta(days=179))
    acme.agent.patch(f"/memories/{memory_id}", {"text": EDIT})
    clock.shift(timedelta(days=2))
    work()
    assert acme.agent.recalled("staging") == []
    ok(acme.admin.decide(acme.admin.review_of(memory_id)))
    assert [each["text"] for each in acme.agent.results(f"/memories/{memory_id}/versions")] == [EDIT]


def test_a_global_memory_is_the_operators_to_approve_and_every_tenants_to_read(acme, globex):
    memory_id = acme.agent.remember(TEXT, scope="global")
    assert acme.admin.results("/reviews") == []
    assert [api.get(f"/memories/{memory_id}").status_code for api in (globex.agent, globex.admin)] == [
        404,
        404,
    ]

    ok(acme.operator.decide(acme.operator.review_of(memory_id)))
    assert globex.planner.recalled("staging", "anyone") == [TEXT]
    assert refusal(globex.agent.delete(f"/memories/{memory_id}")) == (403, "not_yours")
    assert acme.events(resource_id=memory_id)[0]["action"] == "memory.created"


def test_neither_rejecting_nor_unlinking_first_lifts_the_bar_on_ones_own_proposal(acme):
    review = propose(acme, subject="ada")
    ok(acme.admin.decide(review, "reject"))
    ok(acme.admin.post(f"/reviews/{review['id']}/lift"))
    ok(acme.agent.patch(f"/memories/{review['memory']['id']}", {"subject": "zed"}))
    assert acme.admin.decide(acme.admin.review_of(review["memory"]["id"])).status_code == 403

    (me,) = [post for post in acme.admin.results("/staff") if post["subject_id"]]
    ok(acme.admin.patch(f"/staff/{me['id']}", {"subject": None}))
    assert acme.admin.decide(propose(acme, subject="ada", team="finance")).status_code == 403


def test_a_bound_key_cannot_overwrite_a_proposal_that_it_cannot_see(acme):
    propose(acme, key="staging")
    response = acme.key(subject="bob").write(EDIT, "bob", scope="team", team="support", key="staging")
    assert refusal(response) == (409, "key_taken")
