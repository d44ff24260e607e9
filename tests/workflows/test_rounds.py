"""Idle tenants cost a sweep nothing, and still have their turn."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.models import AppliedEntry, Job, Tenant
from tests.world import ok, turned_back, work
from workflows import periodic, replay, rounds
from workflows.evidence import sealing


@pytest.fixture
def settle(acme, clock):
    def settle(further_tenants):
        for _ in range(further_tenants):
            Tenant.objects.create(slug=f"idle-{Tenant.objects.count()}", name="Idle")
        for _ in range(3):
            work()
            sealing.seal_all()
            clock.shift(rounds.AWAKE * 2)
        periodic.tidy_next()
        clock.shift(5)

    return settle


def test_a_sweep_takes_two_idle_tenants_however_many_there_are_and_each_in_turn(settle, clock):
    settle(8)
    visited = set()
    for _ in range(Tenant.objects.count()):
        chosen = rounds.next_tenant_ids()
        assert len(chosen) <= 2
        visited |= chosen
        periodic.tidy_next()
        clock.shift(5)
    assert visited == set(Tenant.objects.values_list("id", flat=True))


@pytest.mark.parametrize("is_sealed", [False, True])
def test_a_tenant_that_stirs_is_in_the_next_sweep(acme, settle, clock, is_sealed):
    settle(8)
    with acme.entered():
        rounds.note_made()
    assert acme.system.tenant_id not in rounds.next_tenant_ids()
    acme.agent.remember("Likes tea")
    if is_sealed:
        sealing.seal_all()
    periodic.tidy_next()
    assert Job.before_entry.filter(Job.UNFINISHED, kind="memories.compare").exists()


def test_a_failure_in_one_tenant_keeps_no_other_from_its_sweep(acme, globex, monkeypatch):
    swept = []

    def sweep(actor):
        swept.append(actor.tenant_id)
        raise ValueError

    monkeypatch.setattr(periodic, "tidy_tenant", sweep)
    periodic.tidy_next()
    assert len(swept) == Tenant.objects.count()


def test_the_journal_is_read_on_from_a_bookmark_which_a_restore_turns_back(acme, clock, monkeypatch):
    memory_id = acme.agent.remember("Likes tea")
    with turned_back():
        ok(acme.agent.delete(f"/memories/{memory_id}"))
        clock.shift(timedelta(minutes=6))
        replay.replay()
        with CaptureQueriesContext(connection) as queries:
            replay.replay()
        assert (len(queries), AppliedEntry.objects.filter(is_bookmark=True).count()) == (1, 1)
    assert acme.agent.recalled("tea") == ["Likes tea"]
    replay.replay()
    assert acme.agent.recalled("tea") == []
