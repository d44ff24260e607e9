import re
from datetime import timedelta

import pytest

from tests.world import SECRET, ok, refusal, words, work
from workflows.dashboard import census
from workflows.dashboard.insights.figures import FIGURES

EXPECTED = {
    "recalls": 4,
    "empty_recalls": 2,
    "memories": 5,
    "used": 3,
    "never_used": 2,
    "stale": 1,
    "corrected": 1,
    "forgotten": 1,
    "unhelpful": 2,
    "helpful": 1,
    "refusals": 3,
    "refused_secret": 1,
    "refused_sensitive": 2,
    "reviews": 1,
    "reviewed_day": 1,
}


@pytest.fixture
def month(acme, clock):
    tea = acme.agent.remember("Likes green tea")
    acme.agent.remember("Always answer in Spanish", standing=True)
    acme.agent.remember("Owned a kayak", "bob", observed_at="2020-01-01T00:00:00Z", purpose="billing")
    bike, oboe = (acme.planner.remember(text) for text in ("Rides a red bike", "Plays the oboe"))
    portal = acme.portal()
    assert portal.post(f"/portal/memories/{bike}/correct", {"text": "Rides a blue bike"}).status_code == 302
    assert portal.post(f"/portal/memories/{oboe}/forget").status_code == 302
    lockers = acme.agent.remember("Lockers are free", scope="team", team="support")
    clock.shift(timedelta(hours=2))
    ok(acme.admin.decide(acme.admin.review_of(lockers)))
    for text in (
        f"The key is {SECRET}",
        "Card 4111 1111 1111 1111",
        "Was convicted of fraud and is on probation",
    ):
        assert acme.agent.write(text).status_code == 422
    clock.shift(timedelta(days=3))
    for query, ratings in {
        "green tea": ["unhelpful", "helpful"],
        "lockers": ["unhelpful"],
    }.items():
        trace = acme.agent.recall(query, limit=1)["trace_id"]
        for rating in ratings:
            ok(acme.agent.post(f"/traces/{trace}/answer", {"rating": rating}))
    only_standing = acme.agent.recall("tea", tags=["none-has-this"])
    assert (only_standing["results"], len(only_standing["standing"])) == ([], 1)
    acme.planner.recall("tea", "stranger")
    ok(
        acme.agent.post(
            "http://testserver/compat/mem0/v1/feedback/", {"memory_id": tea, "feedback": "NEGATIVE"}
        )
    )
    return acme


def totals(world, **query):
    return ok(world.auditor.get("/insights", **query))["totals"]


def test_the_figures_are_of_what_happened_and_each_has_its_list(month):
    counted = totals(month)
    assert {name: counted[name] for name in EXPECTED} == EXPECTED
    for narrower in ({}, {"agent": "planner"}, {"team": "support"}, {"purpose": "billing"}, {"days": 2}):
        counted = totals(month, **narrower)
        listed = {name: len(month.auditor.results(f"/insights/{name}", **narrower)) for name in FIGURES}
        assert listed == {name: counted[name] for name in FIGURES}, narrower


def test_they_narrow_by_period_agent_purpose_and_team(month):
    by_planner, recent = totals(month, agent="planner"), totals(month, days=2)
    assert (by_planner["recalls"], by_planner["corrected"], by_planner["forgotten"]) == (1, 1, 1)
    assert (recent["recalls"], recent["refusals"]) == (4, 0)
    assert (totals(month, purpose="billing")["memories"], totals(month, team="finance")["memories"]) == (1, 0)
    (support,) = ok(month.auditor.get("/insights"))["by_team"]
    assert (support["team"], support["recalls"], support["memories"]) == ("support", 3, 4)
    assert refusal(month.auditor.get("/insights", agent="nobody")) == (400, "unknown_agent")
    assert refusal(month.auditor.get("/insights", since="2999-01-01")) == (400, "invalid")


def test_a_large_tenant_gets_the_same_figures_from_its_tallies_and_is_told_while_they_are_partial(
    month, monkeypatch, clock
):
    selections = [{}, {"days": 2}, {"team": "support"}, {"agent": "planner"}]
    live = [ok(month.auditor.get("/insights", **each)) for each in selections]
    monkeypatch.setattr(census, "LARGE", 1)
    work()
    assert not ok(month.auditor.get("/insights"))["complete"]
    work()
    for each, expected in zip(selections, live, strict=True):
        stored = ok(month.auditor.get("/insights", **each))
        assert stored["counted_at"]
        assert [stored[name] for name in ("totals", "by_day", "complete")] == [
            expected["totals"],
            expected["by_day"],
            True,
        ]
    month.agent.recall("tea")
    clock.shift(timedelta(minutes=11))
    work()
    assert totals(month)["recalls"] == 5


def test_no_page_shows_private_text_or_whose_sensitive_write_was_refused(month):
    pages = month.console("admin")
    links = set(re.findall(r'href="(/console/insights/\w+)"', pages.get("/console/insights").text))
    assert len(links) > 15
    seen = {link: words(pages.get(link)) for link in links}
    assert not [link for link, text in seen.items() if re.search("green tea|kayak|bike|Spanish|fraud", text)]
    assert "Lockers are free" in seen["/console/insights/used"]
    assert "alice" not in seen["/console/insights/refused_sensitive"]
    assert {
        (each["id"], each["subject_id"]) for each in month.admin.results("/insights/refused_sensitive")
    } == {(None, None)}
    assert month.admin.results("/insights/refused_sensitive", team="support") == []
    assert ok(month.admin.get("/insights", team="support"))["totals"]["refused_sensitive"] == 0
    assert "forgotten" in str([each["details"] for each in month.events(action="audit.searched")])
    assert pages.get("/console/insights?since=yesterday").status_code == 400
