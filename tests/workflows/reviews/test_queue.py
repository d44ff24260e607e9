from datetime import timedelta

from governance.models import Comment
from tests.browsing import form_on
from tests.world import SECRET, ok, refusal, words, work


def propose(world, text, subject="alice", team="support"):
    return world.admin.review_of(world.agent.remember(text, subject, scope="team", team=team))


def staff_id(world, role):
    return next(each["id"] for each in world.admin.results("/staff") if each["email"] == world.email(role))


def texts(api, **filters):
    return [each["memory"]["text"] for each in api.results("/reviews", **filters)]


def test_search_finds_proposals_by_their_words_within_the_reviewers_teams(acme):
    for text, team in {
        "Lockers are free": "support",
        "Tea is on floor two": "support",
        "A locker costs 5 EUR": "finance",
    }.items():
        propose(acme, text, team=team)
    assert (len(texts(acme.admin, query="locker")), texts(acme.reviewer, query="LOCKER")) == (
        2,
        ["Lockers are free"],
    )
    pages = acme.console("reviewer")
    found = form_on(pages, "/console/reviews", "Search").send(pages, follow=True, query="locker")
    assert ("Lockers are free" in words(found), "Tea" in words(found).replace("Team", "")) == (True, False)
    assert "locker" not in found.redirect_chain[0][0]


def test_a_group_is_assigned_as_one_and_shows_under_mine(acme):
    first, _second = (propose(acme, f"Stand-up is at {hour}:00") for hour in (9, 10))
    propose(acme, "Lockers are free")
    path = f"/reviews/{first['id']}/assign"
    assert refusal(acme.admin.post(path, {"assignee": staff_id(acme, "auditor")})) == (400, "not_a_reviewer")
    ok(acme.admin.post(path, {"assignee": staff_id(acme, "reviewer")}))
    assert (len(texts(acme.reviewer, assignee="me")), texts(acme.admin, assignee="me")) == (2, [])
    assert texts(acme.admin, assignee="none") == ["Lockers are free"]
    assert "2 reviews are assigned to you" in words(acme.console("reviewer").get("/console/"))
    assert refusal(acme.admin.get("/reviews", assignee="grace")) == (400, "invalid")


def test_what_was_assigned_to_someone_who_has_left_goes_back_to_anyone(acme):
    review, reviewer = propose(acme, "Lockers are free"), staff_id(acme, "reviewer")
    ok(acme.admin.post(f"/reviews/{review['id']}/assign", {"assignee": reviewer}))
    ok(acme.admin.delete(f"/staff/{reviewer}"))
    work()
    now = ok(acme.admin.get(f"/reviews/{review['id']}"))
    assert (now["assignee"], now["escalation"]) == (None, "no_reviewer")


def test_a_comment_stays_text_refuses_a_secret_and_goes_with_its_proposal(acme):
    review, pages = propose(acme, "Lockers are free"), acme.console("reviewer")
    page = f"/console/reviews/{review['id']}"
    refused = form_on(pages, page, "Comment").send(pages, text=f"Try {SECRET}")
    assert (refused.status_code, "password or a key" in words(refused)) == (400, True)
    assert (
        "&lt;b&gt;Since when?"
        in form_on(pages, page, "Comment").send(pages, follow=True, text="<b>Since when?").text
    )
    assert [each["text"] for each in acme.admin.results(f"/reviews/{review['id']}/comments")] == [
        "<b>Since when?"
    ]
    ok(acme.agent.delete(f"/memories/{review['memory']['id']}"))
    work()
    assert acme.admin.results(f"/reviews/{review['id']}/comments") == []
    work()
    with acme.entered():
        assert not Comment.objects.exists()


def test_a_review_is_escalated_once_when_overdue_or_when_its_team_has_no_reviewer(
    acme, clock, settings, mailoutbox
):
    settings.EMAIL_HOST = "mail.example"
    ok(acme.admin.patch("/reviews/settings", {"target_hours": 8}))
    propose(acme, "Lockers are free")
    propose(acme, "Receipts are kept for six years", team="finance")
    work()
    assert (texts(acme.admin, age="no_reviewer"), texts(acme.admin, age="overdue")) == (
        ["Receipts are kept for six years"],
        [],
    )
    clock.shift(timedelta(hours=9))
    mailoutbox.clear()
    for _sweep in range(3):
        work()
    assert len(texts(acme.admin, age="overdue")) == 2
    assert [each["result"] for each in acme.events(action="review.escalated")] == [
        "no_reviewer",
        "overdue",
        "overdue",
    ]
    (letter,) = [each for each in mailoutbox if each.to == [acme.email("admin")]]
    assert ("2 are overdue" in letter.body, "Lockers" in letter.body) == (True, False)
    assert "2 reviews are overdue" in words(acme.console("admin").get("/console/"))
