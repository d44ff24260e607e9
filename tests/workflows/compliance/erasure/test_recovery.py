"""An erasure that is cut short, and one that a restore turns back."""

from uuid import uuid4

import pytest
from django.db import connections, transaction

from audit.vocabulary import Action
from governance.events import NewEvent, record_all
from governance.models import Alias, Job, Subject
from governance.people.subjects import lookup_of
from governance.vault import keys
from memories.models import Version
from memsteward.operations import preflight
from tests.memsteward.operations.local.running import eventually
from tests.workflows.compliance.erasure.scene import (
    approve,
    ask,
    erase,
    hold,
    id_of,
    release,
    state,
    tables_with,
    texts,
)
from tests.workflows.test_workers import add_versions, worker
from tests.world import ok, turned_back, words, work
from workflows.compliance.erasure import rows, running
from workflows.compliance.privacy import approval
from workflows.models.erasure import Erasure
from workflows.replay import replay

pytestmark = pytest.mark.slow


def one_batch(world, *, crash=False):
    """A crash loses the batch's transaction, and not what it did in the vault. Return the step it was in."""
    with world.entered():
        job = Job.objects.filter(kind=running.erase.name).latest("created_at")
        step = Erasure.objects.get(id=job.target_id).step
        running.erase.batch(world.system, job)
        transaction.set_rollback(crash)
    return step


def run_up_to(world, step):
    while one_batch(world, crash=True) != step:
        one_batch(world)


@pytest.mark.slow
@pytest.mark.parametrize("replayed", [pytest.param(False, marks=pytest.mark.slow), True])
def test_a_crash_in_every_batch_changes_nothing_about_the_end(acme, monkeypatch, replayed):
    monkeypatch.setattr(rows, "BATCH", 4)
    for number in range(5):
        acme.agent.remember(f"Likes tea {number}")
    acme.share("Support likes tea")
    alice, request, crashed_in = id_of(acme), approve(acme), set()

    while state(acme, request)["status"] != "completed":
        crashed_in.add(one_batch(acme, crash=True))
        assert state(acme, request)["status"] == "running"
        if replayed:
            replay()
        one_batch(acme)
    replay()

    assert crashed_in == set(Erasure.Step) - {"held", "undecided", "done"}
    erased = state(acme, request)["receipt"]["erased"]
    assert (erased["memories"], erased["versions"], erased["shared_memories"]) == (5, 5, 1)
    assert (tables_with(acme, alice), texts(acme)) == (set(), [])
    assert len(acme.events(action="subject.erased")) == 1


def test_a_key_that_survives_keeps_the_request_from_completing(acme, monkeypatch):
    acme.agent.remember("Likes tea")
    request = approve(acme)
    monkeypatch.setattr(keys, "destroy", lambda key_id: None)
    run_up_to(acme, "confirm")
    assert [one_batch(acme) for _ in range(4)] == ["confirm", "key"] * 2
    assert state(acme, request)["status"] == "running"


@pytest.mark.replays("erasure.begun")
def test_the_keys_of_merged_people_go_too_and_aliases_stay_as_long_as_the_person(acme, monkeypatch):
    acme.agent.remember("Likes tea")
    alice, merged, destroy = id_of(acme), uuid4(), keys.destroy
    keys.create(acme.id, merged)
    with acme.entered():
        Alias.objects.create(
            subject_id=alice, type="id", value="cust_1", lookup=lookup_of(acme.system, "cust_1")
        )
        Subject.objects.filter(id=alice).update(merged_ids=[merged])
        record_all(acme.system, [NewEvent(Action.SESSION_SENT, None, merged, model="small-1")])
    with turned_back():
        request = approve(acme)
        while one_batch(acme) != "rows":
            pass
        assert tables_with(acme, alice) == {"governance.Subject", "governance.Alias"}
        monkeypatch.setattr(keys, "destroy", lambda key_id: key_id == merged or destroy(key_id))
        assert [one_batch(acme) for _ in range(5)] == ["close", "key", "confirm", "key", "confirm"]
        monkeypatch.setattr(keys, "destroy", destroy)
    preflight.run()
    work()

    receipt = state(acme, request)["receipt"]
    assert (receipt["status"], receipt["erased"]["aliases"], tables_with(acme, alice)) == (
        "completed",
        1,
        set(),
    )
    assert not keys.living().filter(id__in=[alice, merged]).exists()
    assert "outside models: small-1" in receipt["beyond_reach"][0]


def test_a_hold_placed_after_a_crash_at_the_last_moment_saves_the_key_through_a_restore(acme):
    acme.agent.remember("Likes tea")
    alice = id_of(acme)
    with turned_back():
        request = approve(acme)
        run_up_to(acme, "close")
        hold(acme)
    preflight.run()
    work()
    assert state(acme, request)["status"] == "waiting"
    assert keys.living().filter(id=alice).exists()


@pytest.mark.slow
def test_after_a_restore_the_erased_are_gone_before_any_job_runs(acme):
    shared, kept = acme.share("Support likes tea"), acme.share("Refunds need a form")
    by_bob = acme.share("Standup is at nine", subject="bob")
    acme.agent.remember("Is up by eight", derived_from=[by_bob])
    alice = id_of(acme)
    with turned_back():
        ok(acme.agent.post("/consents", {"subject": "alice", "purpose": "billing", "granted": False}))
        ok(acme.admin.delete(f"/memories/{by_bob}"))
        request = ask(acme)
        decision = {"choice": "keep", "ground": "anonymous", "reason": "A rule of the house"}
        ok(acme.compliance.request("PUT", f"{request}/shared-memories/{kept}", decision))
        ok(acme.compliance.get(f"{request}/preview"))
        ok(acme.compliance.post(f"{request}/approve"))
        work()
        receipt = acme.compliance.get(f"{request}/receipt").content

    preflight.run()

    assert tables_with(acme, alice) == set()
    assert [acme.admin.get(f"/memories/{each}").status_code for each in (shared, by_bob, kept)] == [
        404,
        404,
        200,
    ]
    assert state(acme, request)["status"] == "completed"
    assert acme.agent.write("Is up by eight", source="import").status_code == 422
    work()
    assert texts(acme) == ["Refunds need a form"]
    assert acme.compliance.get(f"{request}/receipt").content == receipt


def test_after_a_restore_an_erasure_waits_again_and_the_held_memory_can_be_read(acme):
    held, _other = acme.agent.remember("Likes tea"), acme.agent.remember("Likes tea cakes")
    with turned_back():
        request = approve(acme)
        placed = hold(acme, memories=[held])
        work()

    preflight.run()
    assert acme.agent.recalled("tea") == []
    work()

    assert (state(acme, request)["status"], texts(acme)) == ("waiting", ["Likes tea"])
    release(acme, placed)
    work()
    assert (state(acme, request)["status"], texts(acme)) == ("completed", [])


@pytest.mark.replays("erasure.erased_in_part")
def test_a_later_hold_does_not_keep_what_a_restore_brought_back_of_an_erasure(acme):
    held, _other = acme.agent.remember("Likes tea"), acme.agent.remember("Likes tea cakes")
    with turned_back():
        hold(acme, memories=[held])
        request = approve(acme)
        work()
        hold(acme)

    preflight.run()
    assert texts(acme) == ["Likes tea"]
    work()

    now = state(acme, request)
    assert (now["status"], now["receipt"]["erased"]["memories"], texts(acme)) == ("waiting", 1, ["Likes tea"])
    assert "requires us to keep" in words(acme.portal().get("/portal/"))


@pytest.mark.replays("erasure.erased", "erasure.finished")
def test_a_backup_from_the_middle_of_an_erasure_is_finished_too(acme):
    acme.agent.remember("Likes tea")
    alice, request = id_of(acme), approve(acme)
    run_up_to(acme, "rows")
    with turned_back():
        work()
    preflight.run()
    assert (state(acme, request)["status"], tables_with(acme, alice)) == ("completed", set())


def test_a_restore_erases_the_same_person_under_an_id_from_another_backup(acme):
    acme.agent.remember("Likes tea", "nia")
    first = id_of(acme, "nia")
    with turned_back():
        with acme.entered():  # as after restoring a backup from before she was first seen
            rows.delete_person(first)
        acme.agent.remember("Likes coffee", "nia")
        erase(acme, "nia")
    preflight.run()
    assert acme.agent.recalled("tea", "nia") == []
    work()
    assert (texts(acme), keys.living().filter(id=first).exists()) == ([], False)


def test_an_approval_that_was_cut_short_does_not_override_a_later_cancellation(acme):
    acme.agent.remember("Likes tea")
    portal = acme.portal()
    with turned_back():
        portal.post("/portal/data/erase")
        (request,) = acme.compliance.results("/privacy-requests")
        with acme.entered():
            approval.approve(acme.system, request["id"])
            transaction.set_rollback(True)
        portal.post(f"/portal/data/erase/{request['id']}/cancel")
    replay()
    work()
    assert acme.agent.recalled("tea") == ["Likes tea"]


@pytest.mark.slow
def test_it_resumes_after_the_worker_is_killed(acme, tmp_path):
    add_versions(acme, acme.agent.remember("Likes tea"), 2 * rows.BATCH)
    work()
    alice, request = id_of(acme), approve(acme)

    def kill_when_it_writes_to(table):
        with transaction.atomic("owner"), connections["owner"].cursor() as cursor:
            cursor.execute(f"LOCK {table} IN SHARE MODE")
            waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = %s::regclass"
            with worker({}, tmp_path):
                eventually(lambda: cursor.execute(waiting, [table]).fetchone())
        assert state(acme, request)["status"] == "running"

    kill_when_it_writes_to("memories_derivation")  # with the memories, after most of their versions
    with acme.entered():
        assert 0 < Version.objects.count() < rows.BATCH
    assert keys.living().filter(id=alice).exists()
    kill_when_it_writes_to("workflows_requeststep")  # between the key and the receipt
    assert not keys.living().filter(id=alice).exists()

    with worker({}, tmp_path):
        eventually(lambda: state(acme, request)["status"] == "completed")

    assert state(acme, request)["receipt"]["erased"]["versions"] == 2 * rows.BATCH + 1
    assert tables_with(acme, alice) == set()
