from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from audit.verifier.faults import Fault
from tests.workflows.evidence.scenes import (
    as_owner,
    checkpoint_of,
    exported,
    grow,
    happen,
    verified_offline,
    verified_online,
)
from tests.world import World, ok, work
from workflows.evidence import retention


@pytest.fixture
def old(database):
    """A tenant whose first events are 200 days old, since the database goes by its own clock."""
    with time_machine.travel(timezone.now() - timedelta(days=200)):
        world = World("acme")
        for person in ("alice", "bob", "alice", "bob"):
            world.agent.recall("anything", person)
        world.agent.remember("Lives in Lisbon", "bob")
        grow(world, 40)
    return world


def keep_for(world, days):
    draft = ok(world.admin.post("/policy/versions", {"rules": {"audit_days": days}}))
    ok(world.admin.post(f"/policy/versions/{draft['version']}/activate"))


def old_events(world, **filters):
    return world.events(until=(timezone.now() - timedelta(days=190)).date().isoformat(), **filters)


def test_old_events_go_unless_held_and_the_log_still_verifies(old, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 25)
    older, before, bobs = checkpoint_of(old), old_events(old), old_events(old, subject="bob")
    work()
    assert old_events(old) == before

    hold = ok(old.compliance.post("/holds", {"subject": "bob", "reason": "A claim"}))
    keep_for(old, 190)
    work()

    kept = old_events(old)
    assert kept == bobs != []
    assert verified_offline(old, exported(old), older).dropped == len(before) - len(kept)
    assert verified_online(old)["status"] == "verified"
    assert ok(old.auditor.get(f"/audit/events/{kept[0]['event_id']}/proof"))
    assert len(ok(old.auditor.get("/audit/feed", limit=older.size))["results"]) == len(kept)

    ok(old.compliance.post(f"/holds/{hold['id']}/release", {"reason": "Settled"}))
    as_owner("DELETE FROM audit_event WHERE event_id = %s", kept[0]["event_id"])
    work()
    assert old_events(old) == []
    found = verified_offline(old, exported(old))
    assert (found.fault, found.event_id) == (Fault.DELETED, kept[0]["event_id"])


def test_the_databases_function_spares_what_is_young_unsealed_or_foreign(old, globex):
    sealed = {event["event_id"] for event in old_events(old)}
    with time_machine.travel(timezone.now() - timedelta(days=200)):
        grow(globex, 1)
    grow(old, 1)
    with time_machine.travel(timezone.now() - timedelta(days=200)):
        happen(old, 1)
    everything = [event_id for (event_id,) in as_owner("SELECT event_id FROM audit_event")]

    with old.entered(), connection.cursor() as cursor:
        cursor.execute("SELECT audit_drop_bodies(%s::uuid[])", [everything])
        assert {str(event_id) for (event_id,) in cursor.fetchall()} == sealed
