from datetime import timedelta

from memories.models import Trace, Version
from tests.world import ok, refusal, turned_back, words, work
from workflows.replay import replay

EMAIL = "Gets invoices at ann@example.com"


def draft(world, **rules):
    return ok(world.admin.post("/policy/versions", {"rules": rules}))


def activate(world, version=None, **rules):
    ok(world.admin.post(f"/policy/versions/{(version or draft(world, **rules))['version']}/activate"))


def stored(world):
    with world.entered():
        return sorted(version.content.as_json() for version in Version.objects.all())


def test_each_treatment_of_an_identifier_and_the_version_that_decided_it(acme):
    expected = {"redact": "stored", "hold": "pending_review", "refuse": "rejected", "allow": "stored"}
    replies = {}
    for treatment in expected:
        activate(acme, email=treatment)
        replies[treatment] = acme.agent.write(EMAIL, treatment, metadata={"cc": ["bob@example.com"]}).json()

    assert {treatment: reply["outcome"] for treatment, reply in replies.items()} == expected
    redacted, allowed = replies["redact"]["memory"], replies["allow"]["memory"]
    assert (redacted["text"], redacted["metadata"], redacted["labels"]) == (
        "Gets invoices at [email]",
        {"cc": ["[email]"]},
        [],
    )
    assert (allowed["text"], allowed["labels"], allowed["policy_version"]) == (EMAIL, ["email"], 5)
    decisions = [
        event for event in acme.events() if event["action"] in {"memory.created", "memory.rejected_sensitive"}
    ]
    assert [event["policy_version"] for event in decisions] == [2, 3, 4, 5]
    assert ok(acme.agent.get(f"/traces/{acme.agent.recall('x')['trace_id']}"))["policy_version"] == 5


def test_an_identifier_that_would_be_redacted_cannot_be_a_key(acme):
    activate(acme, email="redact")
    assert acme.agent.write("Likes tea", key="ann@example.com").status_code == 422


def test_a_draft_changes_nothing_and_its_preview_matches_what_the_job_does(acme, globex, clock):
    for world in (acme, globex):
        world.agent.remember("Visited Rome last May", kind="episode")
    clock.shift(timedelta(days=40))
    acme.agent.remember("Visited Oslo last week", kind="episode")
    acme.agent.remember("Old address was old@example.com", key="invoices")
    acme.agent.remember(EMAIL, key="invoices")
    acme.agent.remember("Mobile is +44 20 7946 0958")
    acme.agent.remember("Connects from 203.0.113.7")
    acme.agent.remember("Likes tea")
    before = stored(acme)

    version = draft(acme, email="redact", phone="refuse", ip_address="hold", episode_days=30)
    work()
    assert version["impact"] == {"deleted": 1, "held": 1, "redacted": 1, "shortened": 2, "expired": 1}
    assert {"name": "phone", "before": "allow", "after": "refuse"} in version["differences"]
    assert stored(acme) == before

    activate(acme, version)
    work()
    work()
    active = {memory["text"] for memory in acme.agent.results("/memories", subject="alice")}
    assert active == {"Visited Oslo last week", "Gets invoices at [email]", "Likes tea"}
    assert acme.agent.recalled("invoices")[0] == "Gets invoices at [email]"
    assert [each["text"] for each in acme.agent.results("/waiting", subject="alice")] == [
        "Connects from 203.0.113.7"
    ]
    assert not any(gone in str(stored(acme)) for gone in ("example.com", "7946", "Rome"))
    assert draft(acme)["impact"] == dict.fromkeys(version["impact"], 0)
    assert len(stored(globex)) == 1


def test_a_shared_memory_that_is_sent_back_serves_again_once_approved(acme):
    memory_id = acme.share(EMAIL)
    activate(acme, email="hold")
    work()
    assert acme.planner.recalled("invoices") == []
    assert acme.planner.get(f"/memories/{memory_id}/versions").status_code == 404

    ok(acme.admin.decide(acme.admin.review_of(memory_id)))
    activate(acme, trace_days=30)
    work()
    assert acme.planner.recalled("invoices") == [EMAIL]


def test_redacting_a_proposal_changes_its_digest(acme):
    seen = acme.admin.review_of(acme.agent.remember(EMAIL, scope="tenant"))
    activate(acme, email="redact")
    work()
    assert refusal(acme.admin.decide(seen)) == (409, "review_changed")
    assert (
        ok(acme.admin.decide(acme.admin.review_of(seen["memory"]["id"])))["memory"]["text"]
        == "Gets invoices at [email]"
    )


def test_a_draft_of_an_outdated_policy_cannot_be_activated(acme):
    stale = draft(acme, email="refuse")
    activate(acme, phone="refuse")
    assert refusal(acme.admin.post(f"/policy/versions/{stale['version']}/activate")) == (
        409,
        "policy_changed",
    )


def test_rules_that_would_break_a_promise_are_not_on_offer(acme):
    for rules in (
        {"secret": "allow"},
        {"untrusted_source": "allow"},
        {"team_approvers": 0},
        {"trace_days": None},
        {"audit_days": 30},
    ):
        assert acme.admin.post("/policy/versions", {"rules": rules}).status_code == 400


def test_traces_follow_the_policys_retention(acme, clock):
    acme.agent.recall("tea")
    activate(acme, trace_days=2)
    clock.shift(timedelta(days=3))
    work()
    with acme.entered():
        assert not Trace.objects.exists()


def test_needing_fewer_approvers_carries_out_what_has_enough(acme):
    activate(acme, team_approvers=2)
    endorsed, untouched = (
        acme.agent.remember(text, scope="team", team="support")
        for text in ("Lunch is free", "Lunch is at noon")
    )
    ok(acme.reviewer.decide(acme.reviewer.review_of(endorsed)))
    activate(acme, team_approvers=1)
    assert acme.agent.recalled("lunch") == ["Lunch is free"]
    assert [each["memory"]["id"] for each in acme.admin.results("/reviews")] == [untouched]


def test_a_restored_policy_that_needs_fewer_approvers_carries_out_what_has_enough(acme):
    activate(acme, team_approvers=2)
    endorsed = acme.agent.remember("Lunch is free", scope="team", team="support")
    ok(acme.reviewer.decide(acme.reviewer.review_of(endorsed)))
    with turned_back():
        activate(acme, team_approvers=1)
    assert acme.agent.recalled("lunch") == []
    replay()
    work()
    assert acme.agent.recalled("lunch") == ["Lunch is free"]


def test_two_approvers_are_two_people_who_saw_the_same_words(acme):
    activate(acme, team_approvers=2)
    memory_id = acme.agent.remember("Staging is rebuilt on Sundays", scope="team", team="support")
    first = ok(acme.admin.decide(acme.admin.review_of(memory_id)))
    assert (first["status"], first["approvals"], first["approvals_needed"]) == ("open", 1, 2)
    assert refusal(acme.admin.decide(first)) == (409, "already_approved")

    acme.agent.patch(f"/memories/{memory_id}", {"text": "Staging is rebuilt on Mondays"})
    changed = acme.admin.review_of(memory_id)
    assert ok(acme.reviewer.decide(changed))["status"] == "open"
    assert acme.agent.recalled("staging") == []
    assert ok(acme.admin.decide(changed))["status"] == "approved"
    assert "gave the first of two approvals" in words(acme.console("auditor").get("/console/audit"))


def test_the_form_leads_through_a_preview_to_activation(acme):
    acme.agent.remember(EMAIL)
    pages = acme.console("admin")
    rules = {name: value or "" for name, value in ok(acme.admin.get("/policy"))["rules"].items()}
    preview = words(pages.post("/console/policy/edit", rules | {"email": "refuse"}, follow=True))
    assert "Email addresses Allow and label → Refuse" in preview
    assert "Deleted 1" in preview
    assert "Apply the policy" in words(pages.post("/console/policy/versions/2/activate", follow=True))
