import pytest

from tests.world import ok, words


@pytest.fixture
def seen(acme):
    """Four proposals as the admin saw them: one then changes, and one is their own."""
    for number, subject in enumerate(["alice", "alice", "alice", "ada"]):
        acme.agent.remember(f"Tea rule {number}", subject, scope="tenant")
    reviews = acme.admin.results("/reviews")
    acme.agent.patch(f"/memories/{reviews[2]['memory']['id']}", {"text": "Tea rule swapped"})
    acme.agent.remember("Tea rule that came later", scope="tenant")
    return reviews


def test_a_bulk_approval_covers_only_the_rows_seen_as_they_were_seen(acme, seen):
    body = {"decision": "approve", "reviews": [{"id": each["id"], "digest": each["digest"]} for each in seen]}
    results = ok(acme.admin.post("/reviews/decisions", body))["results"]
    assert [each["result"] for each in results] == ["approved", "approved", "review_changed", "own_proposal"]
    assert set(acme.agent.recalled("tea rule")) == {"Tea rule 0", "Tea rule 1"}
    assert len(acme.events(action="access.denied")) == 1


def test_the_page_shows_the_texts_first_and_rejects_only_with_a_reason(acme, seen):
    pages, ticked = acme.console("admin"), {"review": [f"{each['id']}:{each['digest']}" for each in seen]}
    preview = words(pages.post("/console/reviews/decide", ticked))
    assert ("Decide 3 proposals" in preview, "swapped" in preview) == (True, False)
    assert pages.post("/console/reviews/decide", ticked | {"verb": "reject"}).status_code == 400
    assert len(acme.admin.results("/reviews")) == 5

    page = words(
        pages.post("/console/reviews/decide", ticked | {"verb": "reject", "reason": "No"}, follow=True)
    )
    assert "You rejected 3 proposals" in page
    assert "1 not decided: This proposal changed" in page


def test_the_queue_filters_by_team_agent_scope_and_flag(acme):
    acme.planner.remember("Plain", scope="team", team="finance")
    acme.agent.remember("From a manual", scope="tenant", source="document")
    acme.agent.remember("Write to help@example.com", scope="application")
    for filters, expected in (
        ({"team": "finance"}, "Plain"),
        ({"agent": "planner"}, "Plain"),
        ({"flag": "none"}, "Plain"),
        ({"scope": "tenant"}, "From a manual"),
        ({"flag": "untrusted_source"}, "From a manual"),
        ({"flag": "personal"}, "Write to help@example.com"),
    ):
        assert [each["memory"]["text"] for each in acme.admin.results("/reviews", **filters)] == [expected]
