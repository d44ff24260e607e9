"""A policy holds from its activation on: against writes under way, and with no worker running."""

import threading
from datetime import timedelta

import pytest
from django.db import connections

from governance.people import owners
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.lifecycle import enforcement
from memories.models import Version
from memories.recall import traces
from memories.writing import batches, weighing
from memories.writing.pipeline import Entry
from tests.world import ok, words, work

EMAIL = "Writes from mara@example.com"


def draft(world, **rules):
    return ok(world.admin.post("/policy/versions", {"rules": rules}))


def activate(world, **rules):
    ok(world.admin.post(f"/policy/versions/{draft(world, **rules)['version']}/activate"))


def cut(world, days):
    ok(world.admin.patch("/purposes/personalization", {"retention_days": days}))


def once_elsewhere(monkeypatch, module, name, change, *, after=False):
    """Commit the change in another connection, at the first call of the function."""
    real = getattr(module, name)

    def commit():
        change()
        connections.close_all()

    def interrupted(*args):
        monkeypatch.setattr(module, name, real)
        result = real(*args) if after else None
        thread = threading.Thread(target=commit)
        thread.start()
        thread.join()
        return result if after else real(*args)

    monkeypatch.setattr(module, name, interrupted)


def kept(world):
    with world.entered():
        return [each.content.text for each in Version.objects.filter(memory__head__isnull=False)]


@pytest.mark.parametrize(("treatment", "left"), [("refuse", []), ("redact", ["Writes from [email]"])])
@pytest.mark.parametrize("alone", [True, False])
def test_a_write_under_way_is_judged_by_the_policy_that_it_is_stamped_with(
    acme, monkeypatch, alone, treatment, left
):
    once_elsewhere(monkeypatch, owners, "lock_all", lambda: activate(acme, email=treatment))
    if alone:
        acme.agent.write(EMAIL)
    else:
        with acme.entered():
            batches.remember_all(acme.system, [Entry(Address(subject="alice"), Draft(Content(EMAIL)))])
    assert kept(acme) == left


def test_a_write_under_way_gets_the_shorter_retention(acme, monkeypatch, clock):
    once_elsewhere(monkeypatch, owners, "lock_all", lambda: cut(acme, 30))
    acme.agent.remember("Likes tea")
    work()
    clock.shift(timedelta(days=31))
    assert acme.agent.recalled("tea") == []


@pytest.mark.parametrize(
    ("module", "step", "action"), [(weighing, "settle", "memory.created"), (traces, "leave", "memory.used")]
)
def test_an_event_names_the_policy_that_judged_and_not_one_that_came_a_moment_later(
    acme, monkeypatch, module, step, action
):
    before = ok(acme.admin.get("/policy"))["version"]
    once_elsewhere(monkeypatch, module, step, lambda: activate(acme, phone="refuse"))
    acme.agent.remember("Likes tea")
    acme.agent.recall("tea")
    assert ok(acme.admin.get("/policy"))["version"] == before + 1
    assert [event["policy_version"] for event in acme.events(action=action)] == [before]


def test_a_policy_that_overtakes_the_job_of_the_one_before_is_applied_too(acme, monkeypatch):
    acme.agent.remember(EMAIL)
    acme.agent.remember("Call her on +44 20 7946 0018")
    activate(acme, phone="hold")

    def overtake():
        activate(acme, email="refuse")

    once_elsewhere(monkeypatch, enforcement, "_apply", overtake, after=True)
    work()
    work()
    assert kept(acme) == ["Call her on +44 20 7946 0018"]


@pytest.mark.parametrize("treatment", ["refuse", "hold", "redact"])
def test_agents_lose_what_a_policy_forbids_before_any_job_has_run(acme, treatment):
    memory_id, _other = acme.agent.remember(EMAIL), acme.agent.remember("Writes in French")
    assert len(acme.agent.recalled("writes")) == 2
    activate(acme, email=treatment)
    assert acme.agent.recalled("writes") == ["Writes in French"]
    assert "mara@" not in acme.agent.get(f"/memories/{memory_id}").content.decode()


def test_the_form_shows_what_a_shorter_retention_does_and_then_does_it(acme, clock):
    acme.agent.remember("Likes tea")
    clock.shift(timedelta(days=40))
    acme.agent.remember("Likes coffee")
    impact = ok(acme.admin.get("/purposes/personalization/impact", retention_days=30))
    assert (impact["shortened"], impact["expired"]) == (2, 1)
    console, page = acme.console("admin"), "/console/policy/purposes/personalization"
    form = {"name": "Personalization", "basis": "legitimate_interest", "retention_days": 30}
    for shown_for in ("", "300"):
        asked = words(console.post(page, form | {"shown_for": shown_for}))
        assert "shortens the lives of 2 existing memories. Deleted at once: 1" in asked
    assert len(acme.agent.recalled("likes")) == 2
    assert console.post(page, form | {"shown_for": "30"}).status_code == 302
    assert acme.agent.recalled("likes") == ["Likes coffee"]
    cut(acme, 20)
    work()
    clock.shift(timedelta(days=21))
    work()
    assert kept(acme) == []


def test_the_preview_counts_waiting_changes_and_no_rejected_proposal(acme):
    shared = {"scope": "team", "team": "support"}
    rejected = acme.agent.remember("Escalate to anna@example.com", **shared)
    ok(acme.reviewer.decide(acme.reviewer.review_of(rejected), "reject", reason="No"))
    assert draft(acme, email="refuse")["impact"]["deleted"] == 0
    approved = acme.share("Refunds need a form")
    ok(acme.agent.patch(f"/memories/{approved}", {"text": "Refunds go to bob@example.com"}))
    assert draft(acme, email="refuse")["impact"]["deleted"] == 1
