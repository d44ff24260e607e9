"""Approved shared memories on which no one had decided when the erasure began."""

from datetime import datetime, timedelta
from uuid import UUID

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone

from governance.vault import keys
from memories.models import Version
from memsteward.operations import preflight
from tests.workflows.compliance.erasure.scene import (
    approve_unseen,
    hold,
    id_of,
    release,
    state,
    tables_with,
    texts,
)
from tests.world import ok, refusal, turned_back, words, work
from workflows.compliance.erasure import undecided
from workflows.models.erasure import Ruling
from workflows.replay import replay

KEEP = {"choice": "keep", "ground": "anonymous", "reason": "A rule of the house"}


def decide(world, request, memory_id, **decision):
    return world.compliance.request("PUT", f"{request}/shared-memories/{memory_id}", decision)


def retained(world, request):
    return sorted(each["kind"] for each in state(world, request)["receipt"]["retained"])


@pytest.mark.slow
def test_they_go_out_of_use_at_once_and_only_they_wait_for_an_officer(acme, clock, settings, mailoutbox):
    settings.EMAIL_HOST = "localhost"
    acme.agent.remember("Likes tea")
    kept, rewritten = acme.share("Refunds need a form"), acme.share("Alice fixes the printer")
    lapsing = acme.share("Dialling codes are on the wiki", scope="global")
    acme.agent.remember("Alice suggests cake", scope="tenant")
    alice, console = id_of(acme), acme.console("compliance")
    filed = ok(acme.agent.post("/privacy-requests", {"subject": "alice", "type": "erasure"}))
    request, page = f"/privacy-requests/{filed['id']}", f"/console/requests/{filed['id']}"

    # No worker has run yet.
    assert acme.agent.recalled("refund form, dialling codes", "ada") == []
    assert [ok(acme.agent.get(f"/memories/{each}"))["text"] for each in (kept, lapsing)] == [None, None]
    assert acme.agent.results("/memories", scope="team") == []
    work()

    waiting, progress = state(acme, request), ok(acme.compliance.get(f"{request}/progress"))
    assert (waiting["status"], retained(acme, request)) == ("waiting", ["undecided_memory"] * 3)
    assert (tables_with(acme, alice), keys.living().filter(id=alice).exists()) == (set(), False)
    assert (progress["step"], {*progress["waits_for_decisions"]}) == ("undecided", {kept, rewritten, lapsing})
    assert "3 shared memories that came from you are not erased yet" in words(Client().get(progress["url"]))
    assert "3 shared memories to decide on" in words(console.get("/console/"))
    assert "Alice fixes the printer" in words(console.get(page))
    assert [each.to for each in mailoutbox if "need a decision" in each.subject] == [
        [acme.email("compliance")]
    ]

    assert console.post(f"{page}/erasure/{kept}/keep", KEEP)["Location"] == page
    assert ok(acme.agent.get(f"/memories/{kept}"))["text"] == "Refunds need a form"
    assert refusal(decide(acme, request, kept, choice="erase")) == (409, "request_started")
    ok(decide(acme, request, rewritten, choice="rewrite", text="Restart the printer"))
    clock.shift(timedelta(days=6, hours=23))
    work()
    assert retained(acme, request) == ["rewritten_memory", "shared_memory", "undecided_memory"]

    clock.shift(timedelta(hours=2))
    work()
    done = state(acme, request)
    assert (done["status"], done["receipt"]["erased"]["shared_memories"]) == ("completed", 3)
    assert done["receipt"]["backups"]["expire_by"] == str(timezone.localdate() + timedelta(days=35))
    assert texts(acme) == ["Refunds need a form", "Restart the printer"]
    assert acme.agent.get(f"/memories/{lapsing}").status_code == 404
    assert len(acme.events(action="subject.erased")) == 1
    with acme.entered():
        assert not Version.objects.filter(worked_for_id=alice).exists()


@pytest.mark.slow
def test_the_wait_ends_before_a_near_deadline_and_a_hold_keeps_the_text(acme, clock):
    memory_id = acme.share("Refunds need a form")
    request = approve_unseen(acme, received_on=str(timezone.localdate() - timedelta(days=26)), regime="gdpr")
    work()
    placed, due_on = hold(acme, None, memories=[memory_id]), state(acme, request)["due_on"]
    assert ok(acme.compliance.get(f"/holds/{placed}/release"))["erasures"][0]["finishes"] is False
    decide_by = datetime.fromisoformat(ok(acme.compliance.get(f"{request}/progress"))["decide_by"])
    assert str(decide_by.date()) <= due_on

    clock.shift(decide_by - timezone.now() + timedelta(minutes=1))
    work()
    assert (retained(acme, request), texts(acme)) == (["hold"], ["Refunds need a form"])
    assert state(acme, request)["receipt"]["erased"]["shared_memories"] == 0
    release(acme, placed)
    work()
    assert (state(acme, request)["status"], texts(acme)) == ("completed", [])

    acme.share("Standup is at nine", subject="bob")
    overdue = approve_unseen(acme, "bob", received_on=str(timezone.localdate() - timedelta(days=60)))
    work()
    assert (state(acme, overdue)["status"], texts(acme)) == ("completed", [])


@pytest.mark.slow
def test_a_memory_from_two_people_stays_out_of_use_until_both_erasures_are_decided(acme):
    both = acme.share("Standup is at nine")
    ok(acme.agent.patch(f"/memories/{both}", {"subject": "bob", "text": "Standup is at ten"}))
    ok(acme.admin.decide(acme.admin.review_of(both)))
    deleted = acme.share("Refunds need a form")
    alices, again, bobs = approve_unseen(acme), approve_unseen(acme), approve_unseen(acme, "bob")
    work()
    ok(acme.admin.delete(f"/memories/{deleted}"))
    ok(decide(acme, alices, both, **KEEP))
    work()
    assert [state(acme, each)["status"] for each in (alices, again, bobs)] == ["completed"] * 2 + ["waiting"]
    assert ok(acme.agent.get(f"/memories/{both}"))["text"] is None
    ok(decide(acme, bobs, both, **KEEP))
    assert ok(acme.agent.get(f"/memories/{both}"))["text"] == "Standup is at ten"


@pytest.mark.slow
@pytest.mark.replays("erasure.decided")
def test_the_wait_and_the_decisions_outlive_a_restore_and_a_crash(acme, clock):
    kept, erased, open_one = map(acme.share, ["Refunds need a form", "Tea is at four", "Standup is at nine"])
    with turned_back():
        request = approve_unseen(acme)
        work()
        ok(decide(acme, request, kept, **KEEP))
        ok(decide(acme, request, erased, choice="erase"))
        work()
    preflight.run()
    assert [each["id"] for each in acme.agent.results("/memories", scope="team")] == [kept]
    work()
    assert retained(acme, request) == ["shared_memory", "undecided_memory"]

    with turned_back():
        with acme.entered():
            undecided.carry_out(
                acme.system,
                undecided.waiting().get(),
                Ruling(memory_id=UUID(open_one), choice="keep", ground="anonymous"),
            )
            transaction.set_rollback(True)
        clock.shift(timedelta(days=8))
        work()  # ahead of the replay, which must find the memory still there
        replay()
        work()
        receipt = acme.compliance.get(f"{request}/receipt").content
    preflight.run()
    assert (state(acme, request)["status"], acme.compliance.get(f"{request}/receipt").content) == (
        "completed",
        receipt,
    )
    assert texts(acme) == ["Refunds need a form", "Standup is at nine"]


def test_a_colleagues_words_do_not_vanish_with_an_undecided_memory(acme):
    doomed = acme.share("Refunds need a form")
    ok(acme.agent.post("/privacy-requests", {"subject": "alice", "type": "erasure"}))
    work()
    change = acme.admin.patch(f"/memories/{doomed}", {"text": "Refunds need two forms"})
    assert refusal(change) == (409, "awaits_erasure")
    ok(acme.admin.post("/teams/support/members", {"subject": "bob"}))
    assert acme.agent.remember("Refunds need a form", "bob", scope="team", team="support") != doomed
