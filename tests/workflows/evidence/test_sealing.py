import base64
import json
import threading
from unittest import mock

import pytest
import rfc8785
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from audit import queue
from audit.checkpoints import Checkpoint
from audit.models import Event, Leaf, Seal
from audit.proofs import Consistency, Inclusion
from audit.tree import sealed_trees
from governance.vault.models import LogHead
from tests.workflows.evidence.scenes import checkpoint_of, grow, happen, key_of
from tests.world import at_once, ok, refusal, turned_back
from workflows.evidence import proving, sealing


def proof(world, event_id):
    return Inclusion.from_json(ok(world.auditor.get(f"/audit/events/{event_id}/proof")))


def extends(world, older):
    document = ok(world.auditor.get("/audit/consistency", old_size=older.size))
    return Consistency.from_json(document).verify(key_of(world), older)


def restarts(world):
    return world.events(action="audit.log_restarted")


def all_are_sealed_once(world):
    with world.entered():
        sealed = [event for tree in sealed_trees(world.id) for _, event in tree.between(0, tree.seal.size)]
        return sorted(event.id for event in sealed) == sorted(Event.objects.values_list("id", flat=True))


def test_a_sealed_event_is_proven_by_the_key_alone(acme):
    acme.agent.remember("Lives in Lisbon")
    (event,) = acme.events(action="memory.created")
    assert refusal(acme.auditor.get(f"/audit/events/{event['event_id']}/proof")) == (409, "not_sealed")
    assert refusal(acme.auditor.get("/audit/checkpoint")) == (409, "not_sealed")

    sealing.seal(acme.id)
    first = checkpoint_of(acme)
    grow(acme, 1, 90, 200)

    assert proof(acme, event["event_id"]).leaf == rfc8785.dumps(event)
    assert proof(acme, event["event_id"]).verify(key_of(acme)) == event
    assert extends(acme, first) == checkpoint_of(acme) != first
    assert refusal(acme.auditor.get("/audit/consistency", old_size=9999)) == (400, "invalid")
    with acme.entered(), CaptureQueriesContext(connection) as queries:
        proving.inclusion(acme.id, event["event_id"])
    assert len(queries) == 6


def test_no_event_goes_unsealed_under_eight_writers_and_two_sealers(acme, monkeypatch):
    monkeypatch.setattr(queue, "BATCH", 7)
    finished = []

    def write():
        for _ in range(10):
            happen(acme, 2)
        finished.append(True)

    def seal():
        while len(finished) < 8:
            sealing.seal(acme.id)

    at_once(*[write] * 8, seal, seal)
    sealing.seal(acme.id)
    assert all_are_sealed_once(acme)
    assert checkpoint_of(acme).size > 160
    assert restarts(acme) == []


def test_an_event_that_commits_after_a_later_one_is_sealed_too(acme):
    inserted, overtaken = threading.Event(), threading.Event()

    def slow():
        with acme.entered():
            happen(acme, 1)
            inserted.set()
            overtaken.wait(30)

    def quick():
        inserted.wait(30)
        grow(acme, 1)
        overtaken.set()

    at_once(slow, quick)
    sealing.seal(acme.id)
    assert all_are_sealed_once(acme)
    with acme.entered():
        (_, earlier), (_, later) = sealed_trees(acme.id)[0].between(0, 999)[-2:]
    assert earlier.id > later.id


@pytest.mark.parametrize("cut", ["workflows.evidence.sealing.signer", "audit.models.Seal.objects.create"])
def test_a_crash_on_either_side_of_the_vaults_commit_forks_nothing(acme, cut):
    grow(acme, 20)
    with mock.patch(cut, side_effect=SystemExit), pytest.raises(SystemExit):
        grow(acme, 20)
    in_the_vault = Checkpoint.unchecked(LogHead.objects.get(tenant_id=acme.id).checkpoint)

    grow(acme, 5)

    assert extends(acme, in_the_vault).origin == in_the_vault.origin
    assert all_are_sealed_once(acme)
    assert restarts(acme) == []


@pytest.mark.parametrize(("announced", "cause"), [(True, "restored"), (False, "turned_back")])
def test_a_database_that_went_back_goes_on_under_a_new_origin(acme, announced, cause):
    grow(acme, 3)
    kept, key = checkpoint_of(acme), key_of(acme)
    with mock.patch("workflows.evidence.sealing._sign"):
        grow(acme, 2)  # placed, but unsigned when the backup is taken
    happen(acme, 2)
    with turned_back():
        grow(acme, 5)
        last = checkpoint_of(acme)

    if announced:
        sealing.restart_after_restore(acme.id)
    grow(acme, 40)

    assert checkpoint_of(acme).origin != last.origin
    assert Checkpoint.open(acme.auditor.get("/audit/checkpoint", origin=last.origin).text, key) == kept
    (restart,) = restarts(acme)
    assert (restart["result"], restart["details"]["lost"]) == (cause, last.size - kept.size)
    assert (restart["details"]["last_checkpoint"], restart["details"]["follows"]) == (
        last.cited(),
        kept.cited(),
    )
    assert proof(acme, restart["event_id"]).index == 0
    (oldest,) = acme.events(action="tenant.created")
    assert proof(acme, oldest["event_id"]).verify(key) == oldest
    sealing.seal(acme.id)
    assert all_are_sealed_once(acme)


def test_a_vault_that_went_back_is_not_trusted_to_know_what_was_signed(acme):
    grow(acme, 3)
    head = LogHead.objects.get(tenant_id=acme.id)
    grow(acme, 3)
    head.save()
    grow(acme, 3)
    assert checkpoint_of(acme).origin != head.origin


def test_a_proof_taken_in_a_transaction_outlives_its_rollback(acme):
    happen(acme, 1)
    with acme.entered():
        event_id = Event.objects.latest("id").event_id
        taken = sealing.prove_now(acme.id, event_id)
        transaction.set_rollback(True)
    assert taken == proof(acme, event_id)
    assert json.loads(base64.b64decode(taken.as_json()["leaf"]))["event_id"] == str(event_id)
    with acme.entered():
        assert Seal.objects.get().size == Leaf.objects.count()
