import csv
import io
import json
import tracemalloc
import zipfile

import pytest
from django.db import connection

from audit.notes import Unverified
from governance.db import streaming
from memsteward.operations import verify as command
from tests.workflows.evidence.scenes import download, exported, grow, happen, key_of, verified_offline
from tests.world import at_once, ok, refusal, turned_back, words
from workflows.evidence import exports, lines, sealing


def entries(data):
    return [line["event"] for line in map(json.loads, data.splitlines()) if line["type"] == "entry"]


def test_each_format_has_the_same_events_and_only_this_tenants(acme, globex, monkeypatch, clock):
    monkeypatch.setattr(streaming, "BATCH", 2)
    monkeypatch.setattr(lines, "BATCH", 3)
    for world in (acme, globex):
        for _ in range(5):
            world.agent.recall("anything", correlation_id="-2-1")
    events = acme.events(action="memory.used")

    data = exported(acme, action="memory.used")
    assert entries(data) == events
    assert verified_offline(acme, data).events == 5
    assert isinstance(verified_offline(globex, data), Unverified)

    rows = list(
        csv.DictReader(io.StringIO(exported(acme, format="csv", action="memory.used").decode("utf-8-sig")))
    )
    assert [row["event_id"] for row in rows] == [event["event_id"] for event in events]
    assert (rows[0]["correlation_id"], json.loads(rows[0]["details"])) == ("'-2-1", events[0]["details"])

    first, *rest = map(json.loads, exported(acme, format="ocsf", action="memory.used").splitlines())
    assert (len(rest), first["class_uid"], first["category_uid"], first["type_uid"]) == (4, 6003, 6, 600302)
    assert (first["metadata"]["uid"], first["api"]) == (events[0]["event_id"], {"operation": "memory.used"})
    assert first["actor"]["app_uid"] == first["src_endpoint"]["uid"] == events[0]["agent_id"]

    assert {event["tenant_id"] for event in entries(exported(acme))} == {str(acme.id)}
    assert not connection.in_atomic_block
    assert [event["details"]["format"] for event in acme.events(action="audit.exported")] == [
        "jsonl",
        "csv",
        "ocsf",
        "jsonl",
    ]
    assert acme.console("auditor").get("/console/audit/export/csv?since=yesterday").status_code == 400


def test_memory_does_not_grow_with_the_export(acme, monkeypatch):
    monkeypatch.setattr(streaming, "BATCH", 25)
    monkeypatch.setattr(lines, "BATCH", 25)
    monkeypatch.setattr(exports, "_CHUNK", 4096)

    def peak():
        response = acme.auditor.get("/audit/export")
        tracemalloc.start()
        size = sum(map(len, response))
        _now, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most, size

    grow(acme, 100)
    peak()
    small, _size = peak()
    grow(acme, 900)
    large, size = peak()
    assert large - small < size / 4


def test_the_feed_skips_no_late_commit_and_goes_on_after_a_restore(acme):
    seen = []

    def follow(cursor):
        while True:
            page = ok(acme.auditor.get("/audit/feed", cursor=cursor, limit=7))
            seen.extend(page["results"])
            cursor = page["cursor"]
            if not page["has_more"]:
                return cursor

    def overtake():
        grow(acme, 1)
        return follow("0-0")

    with acme.entered():
        acme.agent.remember("Lives in Lisbon")
        (cursor,) = at_once(overtake)
    assert "memory.created" not in [event["action"] for event in seen]
    sealing.seal(acme.id)
    cursor = follow(cursor)
    assert sorted(event["event_id"] for event in seen) == sorted(event["event_id"] for event in acme.events())
    assert [event["action"] for event in seen].count("audit.feed_read") == 1

    sealing.seal(acme.id)
    with turned_back():
        grow(acme, 9)
        cursor = follow(cursor)
    sealing.restart_after_restore(acme.id)
    grow(acme, 1)
    seen.clear()
    assert follow(cursor) == ok(acme.auditor.get("/audit/feed", cursor="now", format="ocsf"))["cursor"]
    assert [event["action"] for event in seen] == ["audit.log_restarted", "job.retried"]
    assert refusal(acme.auditor.get("/audit/feed", cursor="7")) == (400, "invalid")


def test_searches_are_recorded_once_and_without_what_was_typed(acme, clock):
    acme.agent.remember("Lives in Lisbon")
    happen(acme, 3)
    for _ in range(2):
        first = ok(acme.auditor.get("/audit/events", subject="alice", limit=1))
        ok(acme.auditor.get(first["next"]))
    ok(acme.auditor.get("/audit/events", correlation_id="Alice Ambler"))
    assert "No one has exactly" in words(acme.console("admin").post("/console/audit", {"query": "carol"}))
    clock.shift(16 * 60)
    ok(acme.auditor.get("/audit/events", subject="alice"))

    alice = {"subject_id": first["results"][0]["subject_id"]}
    assert [
        (each["actor_role"], each["details"]["filters"]) for each in acme.events(action="audit.searched")
    ] == [
        ("auditor", alice),
        ("auditor", {"correlation_id": "unknown"}),
        ("admin", {"subject_id": "unknown"}),
        ("auditor", alice),
    ]


@pytest.fixture
def unpack(acme, tmp_path):
    def unpack(**matter):
        path = tmp_path / "pack.zip"
        path.write_bytes(download(acme.auditor.get("/audit/pack", **matter)))
        assert command.verify(path, key_of(acme))[0].startswith("A selection")
        with zipfile.ZipFile(path) as pack:
            files = {name: pack.read(name).decode() for name in pack.namelist()}
        assert files["key.txt"].strip() == str(key_of(acme))
        assert not any(
            private in text for text in files.values() for private in ("Lisbon", "alice", "answer-1")
        )
        events = entries(files["events.jsonl"])
        assert all(event["event_id"] in files["index.html"] for event in events)
        return events

    return unpack


def test_a_pack_holds_the_events_of_one_matter_and_no_content(acme, unpack):
    memory_id = acme.agent.remember("Lives in Lisbon", source={"type": "user_statement", "ref": "chat-1"})
    acme.agent.remember("Likes trains", "bob")
    traces = [acme.agent.recall("Lives in Lisbon?", correlation_id="turn")["trace_id"] for _ in range(2)]
    acme.agent.recall("trains", "bob", correlation_id="turn")
    for trace_id in traces:
        ok(acme.agent.post(f"/traces/{trace_id}/answer", {"answer_id": "answer-1"}))
    suspicion = {"title": "Lisbon", "since": "2020-01-01T00:00:00Z", "source_ref": "chat-1"}
    incident_id = ok(acme.admin.post("/incidents", suspicion))["id"]

    person = unpack(subject="alice")
    assert person == acme.events(subject="alice")
    assert person[-1]["action"] == "audit.pack_made"
    assert {event["resource_id"] for event in unpack(trace_id=traces[0])} == {memory_id, *traces}
    assert {event["resource_id"] for event in unpack(incident_id=incident_id)} == {
        incident_id,
        memory_id,
        *traces,
    }
    assert refusal(acme.auditor.get("/audit/pack", trace_id=memory_id)) == (404, "not_found")
    assert refusal(acme.auditor.get("/audit/pack", subject="alice", trace_id=traces[0])) == (400, "invalid")
