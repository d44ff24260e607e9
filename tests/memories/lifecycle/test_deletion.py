from datetime import timedelta

import pytest
from django.utils import timezone

from governance.models import Review
from memories.lifecycle import purging
from memories.models import Trace, Version
from tests.world import at_once, ok, work


def stored_texts(world):
    with world.entered():
        return sorted(version.content.text for version in Version.objects.all())


def test_a_deleted_memory_is_beyond_every_read_with_no_worker_running(acme):
    memory_id = acme.agent.remember("Lives in Lisbon")
    trace_id = acme.agent.recall("Lisbon")["trace_id"]
    assert acme.agent.delete(f"/memories/{memory_id}").status_code == 204

    assert acme.agent.recalled("Lisbon") == acme.agent.results("/memories", subject="alice") == []
    for path in ("", "/versions", "/uses"):
        assert acme.agent.get(f"/memories/{memory_id}{path}").status_code == 404
    assert acme.agent.patch(f"/memories/{memory_id}", {"text": "Back"}).status_code == 404
    (supplied,) = ok(acme.agent.get(f"/traces/{trace_id}"))["results"]
    assert (supplied["id"], supplied["text"]) == (memory_id, None)


def test_the_job_removes_every_version_in_batches_and_nothing_else(acme, monkeypatch):
    monkeypatch.setattr(purging, "BATCH", 2)
    acme.agent.remember("Likes trains")
    for desk in range(5):
        memory_id = acme.agent.remember(f"Sits at desk {desk}", key="desk")
    ok(acme.agent.delete(f"/memories/{memory_id}"))
    work()

    assert stored_texts(acme) == ["Likes trains"]
    assert acme.agent.recalled("Which desk?") == []
    assert [(job["status"], job["done"]) for job in acme.admin.results("/jobs") if job["target_id"]] == [
        ("completed", 1)
    ]


def test_what_was_deleted_can_be_said_anew(acme):
    first = acme.agent.remember("Lives in Lisbon", key="home")
    ok(acme.agent.delete(f"/memories/{first}"))
    assert acme.agent.remember("Lives in Lisbon", key="home") != first
    work()
    assert acme.agent.recalled("Lisbon") == stored_texts(acme) == ["Lives in Lisbon"]


def test_a_correction_that_races_a_deletion_does_not_bring_it_back(acme):
    for attempt in range(4):
        path = f"/memories/{acme.agent.remember(f'Sits at desk {attempt}')}"
        at_once(
            lambda path=path: acme.agent.delete(path),
            lambda path=path: acme.agent.patch(path, {"text": "Moved"}),
        )
    work()
    assert stored_texts(acme) == []


def test_purging_leaves_no_digest_to_test_a_guess_against(acme):
    ok(acme.admin.delete(f"/memories/{acme.share('Staging is rebuilt on Sundays')}"))
    work()
    with acme.entered():
        assert Review.objects.get().digest == ""


def test_deleting_all_of_one_persons_leaves_the_others(acme):
    for subject in ("alice", "bob"):
        for thing in ("tea", "trains", "jazz"):
            acme.agent.remember(f"Likes {thing}", subject)
    for query in ({}, {"subject": ""}, {"subject": "*"}, {"subject": " "}, {"userid": "alice"}):
        assert acme.agent.delete("/memories", **query).status_code == 400

    assert ok(acme.agent.delete("/memories", subject="alice")) == {"deleted": 3}
    assert [len(acme.agent.results("/memories", subject=name)) for name in ("alice", "bob")] == [0, 3]
    assert len(acme.events(action="memory.deleted")) == 3


def test_a_bound_key_cannot_delete_what_others_share(acme):
    assert (
        acme.key(subject="alice")
        .delete(f"/memories/{acme.share('Staging is rebuilt on Sundays')}")
        .status_code
        == 403
    )


def test_an_expired_memory_is_unrecallable_at_the_instant_and_then_purged(acme, clock):
    memory_id = acme.agent.remember(
        "Lives in Lisbon", expires_at=(timezone.now() + timedelta(seconds=60)).isoformat()
    )
    assert acme.agent.recalled("Lisbon")
    clock.shift(61)

    assert acme.agent.recalled("Lisbon") == acme.agent.results("/memories", subject="alice") == []
    (expired,) = acme.agent.results("/memories", subject="alice", status="expired")
    assert (expired["status"], expired["text"]) == ("expired", None)
    assert acme.agent.patch(f"/memories/{memory_id}", {"tags": ["revived"]}).status_code == 404

    work()
    assert stored_texts(acme) == []
    assert [event["action"] for event in acme.events(resource_id=memory_id)][1:] == [
        "memory.expired",
        "memory.purged",
    ]


@pytest.mark.parametrize("text", ["Lives in Lisbon", "Lives in Berlin"])
def test_an_expired_memory_does_not_stand_in_the_way_of_a_new_one(acme, clock, text):
    old = acme.agent.remember("Lives in Lisbon", key="home")
    clock.shift(timedelta(days=181))
    assert acme.agent.remember(text, key="home", source="model_inference") != old
    work()
    assert stored_texts(acme) == [text]


def test_old_versions_and_traces_have_their_own_retention(acme, clock):
    acme.agent.remember("Lives in Berlin", key="home")
    acme.agent.recall("Berlin")
    clock.shift(timedelta(days=100))
    acme.agent.remember("Lives in Lisbon", key="home")
    clock.shift(timedelta(days=81))
    work()
    assert stored_texts(acme) == ["Lives in Lisbon"]
    with acme.entered():
        assert not Trace.objects.exists()


def test_a_paused_memory_is_kept_from_agents_through_every_door(acme):
    memory_id = acme.agent.remember("Lives in Lisbon", key="home")
    path, trace_id = f"/memories/{memory_id}", acme.agent.recall("Lisbon")["trace_id"]
    ok(acme.agent.post(f"{path}/pause"))

    replies = [
        acme.agent.get(path),
        acme.agent.get(f"{path}/versions"),
        acme.agent.get("/memories", subject="alice"),
        acme.agent.write("Lives in Lisbon", key="home"),
        acme.agent.write("Moved", key="home", source="model_inference"),
    ]
    assert [reply.status_code for reply in replies if "Lives in" not in reply.text] == [200] * 5
    assert ok(acme.agent.get(f"/traces/{trace_id}"))["results"][0]["text"] is None
    acme.agent.remember("Lives in Porto", key="home")
    assert acme.agent.recalled("Where does she live?") == []

    ok(acme.agent.post(f"{path}/resume"))
    assert acme.agent.recalled("Where does she live?") == ["Lives in Porto"]


def test_paused_words_stay_paused_when_they_come_again_without_their_key(acme):
    ok(acme.agent.post(f"/memories/{acme.agent.remember('Lives in Lisbon', key='home')}/pause"))
    acme.agent.remember("Lives in Lisbon")
    assert acme.agent.recalled("Lisbon") == []
