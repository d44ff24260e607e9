"""The database's owner changes the log. The daily verification and the offline command must both see it."""

import pytest

from audit import records
from audit.merkle import leaf_hash
from audit.models import Event
from audit.verifier.faults import Fault
from audit.vocabulary import Action
from governance.events import record
from governance.vault.models import LogHead
from tests.workflows.evidence.scenes import (
    as_owner,
    checkpoint_of,
    exported,
    grow,
    verified_offline,
    verified_online,
)
from tests.world import ok, refusal, turned_back, words, work
from workflows.evidence import sealing, verification

AT = 70  # the entry that is tampered with


@pytest.fixture
def log(acme, monkeypatch):
    monkeypatch.setattr(verification, "BATCH", 20)
    grow(acme, 30, 30, 30)
    return acme


def event_at(index):
    return str(as_owner("SELECT event_id FROM audit_leaf WHERE log = 1 AND index = %s", index)[0][0])


def edit(world):
    as_owner("UPDATE audit_event SET result = 'denied' WHERE event_id = %s", event_at(AT))


def edit_and_hash_again(world):
    edit(world)
    with world.entered():
        value = leaf_hash(records.canonical(Event.objects.get(event_id=event_at(AT)).as_record()))
    as_owner("UPDATE audit_leaf SET hash = %s WHERE index = %s", value, AT)
    return value


def delete(world):
    as_owner("DELETE FROM audit_event WHERE event_id = %s", event_at(AT))


def delete_and_blame_retention(world):
    delete(world)
    claims = {"origin": checkpoint_of(world).origin, "entries": [[AT, AT]]}
    with world.entered():
        record(world.system, Action.BODIES_DROPPED, first=AT, last=AT, claims=claims, signature="00" * 64)


def delete_with_its_leaf(world):
    delete(world)
    as_owner("DELETE FROM audit_leaf WHERE index = %s", AT)


def reorder(world):
    for old, new in [(AT, -1), (AT + 1, AT), (-1, AT + 1)]:
        as_owner("UPDATE audit_leaf SET index = %s WHERE index = %s", new, old)


def truncate(size):
    as_owner(
        "DELETE FROM audit_event WHERE event_id IN (SELECT event_id FROM audit_leaf WHERE index >= %s)", size
    )
    as_owner("DELETE FROM audit_leaf WHERE index >= %s", size)
    as_owner("DELETE FROM audit_seal WHERE size > %s", size)
    as_owner("DELETE FROM audit_node WHERE (number + 1) << level > %s", size)


def findings(world):
    online, offline = verified_online(world), verified_offline(world, exported(world))
    assert (online["status"], online["message"]) == ("failed", str(offline))
    return offline


@pytest.mark.parametrize(
    ("tamper", "fault", "named"),
    [
        (edit, Fault.ALTERED, AT),
        (edit_and_hash_again, Fault.MOVED, AT),
        (delete, Fault.DELETED, AT),
        (delete_and_blame_retention, Fault.DELETED, AT),
        (delete_with_its_leaf, Fault.MISSING, None),
        (reorder, Fault.MOVED, AT + 1),
    ],
)
def test_the_first_bad_event_is_named(log, tamper, fault, named):
    event_id = event_at(named) if named else ""
    as_owner("UPDATE audit_event SET result = 'later' WHERE event_id = %s", event_at(AT + 9))
    tamper(log)
    found = findings(log)
    assert (found.fault, found.index, found.event_id) == (fault, AT, event_id)


def test_a_careful_forger_is_caught_by_the_next_checkpoint_and_pages_say_so(log):
    page = f"/console/audit/{event_at(AT)}"
    assert "Proof Verifies" in words(log.console("auditor").get(page))
    assert verified_online(log)["status"] == "verified"

    stamp = records.stamp(checkpoint_of(log).origin, AT, edit_and_hash_again(log))
    as_owner("UPDATE audit_leaf SET stamp = %s WHERE index = %s", stamp, AT)

    found = findings(log)
    assert (found.fault, found.last - found.index) == (Fault.REWRITTEN, 29)
    assert found.index <= AT <= found.last
    assert "Proof Does not verify" in words(log.console("auditor").get(page))
    assert str(found) in words(log.console("admin").get("/console/"))
    assert [event["result"] for event in log.events(action="audit.verification_failed")] == ["rewritten"]


def test_truncation_fails_until_someone_owns_up_and_an_older_checkpoint_shows_it_for_good(log):
    older = checkpoint_of(log)
    truncate(older.size - 30)
    assert findings(log).fault == Fault.TURNED_BACK

    with log.entered():
        forged = {"claims": {"origin": checkpoint_of(log).origin}, "signature": "00" * 64}
        record(log.system, Action.LOSS_ACKNOWLEDGED, **forged)
    assert findings(log).fault == Fault.TURNED_BACK

    ok(log.compliance.post("/audit/logs/2/acknowledge"))
    assert refusal(log.admin.post("/audit/logs/2/acknowledge")) == (409, "nothing_to_acknowledge")
    assert verified_online(log)["status"] == "verified"
    assert [restart.lost for restart in verified_offline(log, exported(log)).restarts] == [30]
    found = verified_offline(log, exported(log), older)
    assert (found.fault, found.index, found.last) == (Fault.CUT_SHORT, older.size - 30, older.size - 1)


def test_a_restored_log_verifies_and_its_older_part_cannot_be_trimmed(log):
    older = checkpoint_of(log)
    with turned_back():
        grow(log, 4)
    sealing.restart_after_restore(log.id)
    assert verified_online(log)["status"] == "verified"
    (restart,) = verified_offline(log, exported(log), older).restarts
    assert (restart.cause, restart.lost) == ("restored", 4)
    assert "After a restore" in words(log.console("auditor").get("/console/audit/integrity"))

    as_owner("DELETE FROM audit_seal WHERE log = 1 AND size = %s", older.size)
    assert findings(log).fault == Fault.UNLINKED


def test_only_an_outside_checkpoint_exposes_a_rewrite_by_the_keys_holder(log):
    older = checkpoint_of(log)
    edit(log)
    as_owner("DELETE FROM audit_leaf; DELETE FROM audit_node; DELETE FROM audit_seal; DELETE FROM audit_log")
    as_owner("INSERT INTO audit_pendingevent SELECT id, tenant_id FROM audit_event ON CONFLICT DO NOTHING")
    LogHead.objects.all().delete()
    data = exported(log)
    assert verified_offline(log, data).events > older.size
    assert verified_offline(log, data, older).fault == Fault.FORKED


def test_the_daily_verification_finds_what_no_export_shows(log, clock):
    with log.entered():
        record(log.system, Action.JOB_RETRIED)
    as_owner("DELETE FROM audit_pendingevent")
    work()
    assert ok(log.auditor.get("/audit/status"))["verified"] is None
    clock.shift(86_401)
    work()
    work()
    (daily,) = log.auditor.results("/audit/verifications")
    assert daily["finding"]["fault"] == Fault.STRAY

    as_owner("UPDATE audit_node SET hash = sha256(hash) WHERE level = 4 AND number = 0")
    assert verified_online(log)["finding"]["fault"] == Fault.DAMAGED
