"""A memory's uses are found in the events, whichever route gave out its text."""

import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.db import ProgrammingError, connection, transaction
from django.utils import timezone

from audit.models import Appearance
from memsteward.operations.backups import tables
from memsteward.operations.schema import grant_app_privileges
from tests.memsteward.compat.test_mcp import call
from tests.memsteward.compat.test_mem0 import ALICE, send
from tests.workflows.compliance.test_reports import report
from tests.workflows.evidence.scenes import as_owner
from tests.workflows.people.linking import merge
from tests.world import ok, words, work

TEA, REFUNDS = "Likes green tea", "Refunds take five days"


def given(world, memory_id):
    """Return the action, person and versions of each event in which an agent got the memory's text."""
    return [
        (event["action"], event["subject_id"], versions)
        for event in world.events(memory_id=memory_id)
        if (versions := [m["version"] for m in event["details"].get("memories", ()) if m["id"] == memory_id])
    ]


def id_of(world, subject):
    return world.events(subject=subject)[0]["subject_id"]


def test_every_route_that_gives_a_private_text_leaves_one_use(acme):
    agent, again = acme.agent, {"headers": {"Idempotency-Key": "once"}}
    memory_id = agent.remember(TEA, key="drink")
    agent.remember("Plays chess")
    question, one = {"subject": "alice", "query": "tea"}, f"/memories/{memory_id}"
    trace_id = ok(agent.post("/recall", question, **again))["trace_id"]
    routes = [
        ("trace.read", lambda: agent.post("/recall", question, **again)),
        ("trace.read", lambda: agent.get(f"/traces/{trace_id}")),
        ("memory.used", lambda: agent.post("/context", question)),
        ("memory.read", lambda: agent.get("/memories", subject="alice")),
        ("memory.read", lambda: agent.get("/memories/keyed", subject="alice", key="drink")),
        ("memory.read", lambda: agent.get(one)),
        ("memory.read", lambda: agent.get(f"{one}/versions")),
        ("knowledge.read", lambda: agent.get("/knowledge", subject="alice", at=timezone.now().isoformat())),
        ("memory.renewed", lambda: agent.write(TEA, key="drink")),
        ("memory.unchanged", lambda: agent.write("Likes gin", key="drink", source="model_inference")),
        ("memory.read", lambda: send(agent, "POST", "/v3/memories/", {"filters": ALICE})),
        ("memory.read", lambda: send(agent, "GET", f"/v1/memories/{memory_id}/history/")),
    ]
    assert all(TEA in route().text for _action, route in routes)
    assert TEA in str(call(agent, "alice", "list"))
    assert TEA not in str(call(agent, "alice", "remember", text=TEA, key="drink"))
    assert TEA in agent.patch(one, {"tags": ["drinks"]}).text

    alice = id_of(acme, "alice")
    actions = ["memory.used", *(action for action, _route in routes), "memory.read"]
    expected = [*((action, alice, [1]) for action in actions), ("memory.updated", alice, [2])]
    assert given(acme, memory_id) == expected
    uses = agent.results(f"{one}/uses")[::-1]
    assert [use["action"] for use in uses] == [action for action, *_rest in expected]
    assert (uses[0]["trace_id"], uses[1]["score"]) == (trace_id, None)
    assert acme.planner.results(f"{one}/uses") == []
    portal = acme.portal()
    assert f"used {len(expected)} times" in words(portal.get("/portal/"))
    assert "Helper read it" in words(portal.get(f"/portal/memories/{memory_id}"))
    assert words(portal.get("/portal/looks")).count("Helper") == len(expected)


def test_shared_uses_name_their_person_and_outlast_erasure_and_traces(acme, globex, desk, clock):
    memory_id, everywhere = acme.share(REFUNDS, "tenant"), acme.share("Mondays are quiet", "global")
    acme.agent.recall("refunds", "bob")
    acme.agent.results("/memories", scope="tenant", subject="carol")
    for _attempt in range(2):
        body = {"subject": "alice", "scope": "tenant", "text": REFUNDS}
        assert REFUNDS in acme.agent.post("/memories", body, headers={"Idempotency-Key": "once"}).text
    ok(acme.agent.get(f"/memories/{memory_id}"))
    globex.agent.results("/memories", scope="global", subject="alice")
    people = [id_of(acme, name) for name in ("bob", "carol", "alice", "alice")]

    assert desk.read(desk.run("erasure", "bob"))["status"] == "completed"
    clock.shift(timedelta(days=91))
    work()
    assert acme.compliance.results("/traces") == []
    assert [person for _action, person, _versions in given(acme, memory_id)] == [*people, None]
    lines = acme.compliance.get("/audit/export", memory_id=memory_id).getvalue().splitlines()
    exported = [line["event"] for line in map(json.loads, lines) if line.get("event")]
    assert exported == acme.events(memory_id=memory_id)
    period = {"since": exported[2]["timestamp"], "until": exported[4]["timestamp"]}
    assert acme.events(memory_id=memory_id, **period) == exported[2:4]
    assert "Used 5 times" in words(acme.console("admin").get(f"/console/memories/{memory_id}"))
    assert given(globex, everywhere) == [("memory.read", id_of(globex, "alice"), [1])]
    assert given(acme, everywhere) == []


def test_the_index_is_the_owners_and_follows_the_events(acme):
    memory_id = acme.agent.remember(TEA)
    acme.agent.recall("tea")
    before = acme.events(memory_id=memory_id)
    for statement in ("DELETE FROM {}", "UPDATE {} SET given = '{{}}'", "INSERT INTO {0} TABLE {0}"):
        with pytest.raises(ProgrammingError, match="permission denied"), acme.entered():
            connection.cursor().execute(statement.format("audit_appearance"))

    # As an upgrade does, and the restore of an older backup.
    with transaction.atomic("owner"):
        known = tables.known_migrations()
        tables.migrate_to({each for each in known if each[0] != "audit" or each[1] < "0003"})
        tables.migrate_to(known)
    grant_app_privileges()
    assert acme.events(memory_id=memory_id) == before
    assert len(acme.agent.results(f"/memories/{memory_id}/uses")) == 1

    as_owner("DELETE FROM audit_event WHERE action = 'memory.used'")
    with acme.entered():
        assert [each.given for each in Appearance.objects.filter(memory_id=memory_id)] == [[]]


def people_in(lines):
    return {line["event"]["subject_id"] for line in map(json.loads, lines) if line.get("event")} - {None}


def pack_of(world, **matter):
    archive = zipfile.ZipFile(io.BytesIO(world.compliance.get("/audit/pack", **matter).getvalue()))
    return archive.read("events.jsonl").splitlines()


@pytest.mark.slow
def test_a_merged_persons_older_events_are_theirs_even_after_an_erasure(acme, desk):
    names, grants = ("al", "ally", "alice"), []
    for name in names:
        memory_id = acme.agent.remember(f"Goes by {name}", name)
        acme.agent.recall("goes by", name)
        grants.append(
            ok(
                acme.admin.post(
                    "/access-grants", {"subject": name, "purpose": "support", "reason": "A ticket"}
                )
            )
        )
        ok(acme.admin.get(f"/memories/{memory_id}"))
    acme.agent.remember(TEA, "bob")
    ids = [id_of(acme, name) for name in names]
    ok(merge(acme.agent, "al", "ally"))
    ok(merge(acme.agent, "ally", "alice"))

    def people_found(**person):
        found = {event["subject_id"] for event in acme.events(**person)}
        assert found == people_in(acme.compliance.get("/audit/export", **person).getvalue().splitlines())
        assert found == people_in(pack_of(acme, **person))
        return found

    assert people_found(subject="alice") == people_found(subject="al") == set(ids)
    assert len(acme.compliance.results("/traces", subject_id=ids[0])) == 3
    looks, pages = words(acme.portal().get("/portal/looks")), acme.console("compliance")
    assert (looks.count("Helper asked"), looks.count("Our staff looked")) == (3, 3)
    assert "looked at" in words(pages.get(f"/console/access/{grants[0]['id']}"))
    assert pages.get("/console/audit", {"subject_id": ids[0]}).status_code == 200

    for erased in (False, True):
        if erased:
            assert desk.read(desk.run("erasure"))["status"] == "completed"
        assert [people_found(subject_id=each) for each in ids] == [set(ids)] * 3
        assert [(row["people"], row["looks"]) for row in report(acme, "lookups")["staff"]] == [(1, 3)]


def test_an_answers_pack_has_each_write_and_no_one_elses_use(acme):
    memory_id = acme.agent.remember(TEA)
    ok(acme.agent.patch(f"/memories/{memory_id}", {"tags": ["drinks"]}))
    ok(acme.agent.get(f"/memories/{memory_id}"))
    lines = map(json.loads, pack_of(acme, trace_id=acme.agent.recall("tea")["trace_id"]))
    actions = [line["event"]["action"] for line in lines if line.get("event")]
    assert actions == ["memory.created", "memory.updated", "memory.used"]
