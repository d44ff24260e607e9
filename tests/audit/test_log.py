import pytest
from django.db import ProgrammingError, connection

from audit import log
from audit.models import Event, PendingEvent
from audit.vocabulary import Action
from memsteward.console.core.phrases import SENTENCES
from tests.world import SECRET, ok, work


def test_the_apps_role_cannot_change_events_hashes_or_checkpoints(acme):
    for table in ("audit_event", "audit_leaf", "audit_log", "audit_node", "audit_seal"):
        for statement in ("UPDATE {} SET tenant_id = tenant_id", "DELETE FROM {}", "TRUNCATE {}"):
            with (
                pytest.raises(ProgrammingError, match="permission denied"),
                acme.entered(),
                connection.cursor() as cursor,
            ):
                cursor.execute(statement.format(table))


@pytest.mark.parametrize(
    "details", [{"note": "Lives in Lisbon"}, {"a": [{"b": "two words"}]}, {"two words": 1}]
)
def test_prose_cannot_enter_an_event(details):
    with pytest.raises(ValueError, match="only ids"):
        log.append([Event(details=details)])


def test_every_event_is_queued_for_sealing(acme):
    acme.agent.remember("Lives in Lisbon")
    with acme.entered():
        assert set(PendingEvent.objects.values_list("id")) == set(Event.objects.values_list("id")) != set()


def test_every_action_has_a_sentence():
    assert set(Action.values) == {key.partition(":")[0] for key in SENTENCES}


def test_a_memorys_whole_life_is_recorded_without_its_words(acme):
    memory_id = acme.agent.remember("Is 45")
    ok(acme.agent.patch(f"/memories/{memory_id}", {"text": "Is 46"}))
    trace_id = acme.agent.recall("Is she 46?", correlation_id="turn-7")["trace_id"]
    ok(acme.agent.delete(f"/memories/{memory_id}"))
    work()

    created, updated, deleted, purged = acme.events(resource_id=memory_id)
    assert [event["action"] for event in (created, updated, deleted, purged)] == [
        "memory.created",
        "memory.updated",
        "memory.deleted",
        "memory.purged",
    ]
    assert (updated["details"]["version_before"], updated["details"]["version_after"]) == (1, 2)
    assert purged["correlation_id"] == deleted["correlation_id"]
    (used,) = acme.events(correlation_id="turn-7")
    assert (used["action"], used["resource_id"]) == ("memory.used", trace_id)
    assert used["details"]["memories"] == [{"id": memory_id, "version": 2}]
    assert used["subject_id"] == created["subject_id"] is not None
    assert not any(text in str(acme.events()) for text in ("Is 4", "alice"))


def test_refusals_are_recorded_although_nothing_was_done(acme):
    assert acme.agent.write(f"The key is {SECRET}").status_code == 422
    assert acme.planner.delete("/memories", subject="alice").status_code == 403

    sensitive, denied = acme.events(policy_decision="deny")
    assert (sensitive["action"], sensitive["details"]["reasons"]) == ("memory.rejected_sensitive", ["secret"])
    assert (denied["action"], denied["result"]) == ("access.denied", "permission_missing")
    assert SECRET not in str(acme.events())


def test_the_trail_filters_by_person_agent_actor_and_time(acme, clock):
    acme.agent.remember("Lives in Lisbon")
    clock.shift(86_400 * 2)
    acme.planner.remember("Likes trains", "bob")
    first, second = acme.events(action="memory.created")

    def found(**filters):
        return acme.events(action="memory.created", **filters)

    assert found(subject="bob") == found(subject_id=second["subject_id"]) == [second]
    assert found(agent_id=first["agent_id"]) == found(actor_id=first["actor_id"]) == [first]
    assert found(since=second["timestamp"]) == [second]
    assert found(until=first["timestamp"][:10]) == [first]
    assert found(subject="nobody") == found(actor_type="staff") == []
