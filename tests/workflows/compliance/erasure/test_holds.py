from datetime import timedelta
from functools import partial

import pytest
from django.db import transaction
from django.utils import timezone

from governance.models import Job
from memories.models import Trace
from tests.workflows.compliance.erasure.scene import hold, id_of, release, texts
from tests.world import at_once, ok, refusal, turned_back, words, work
from workflows.compliance.holds import placing
from workflows.replay import replay

pytestmark = pytest.mark.slow


def kept(world, hold_id):
    listed = world.compliance.results(f"/holds/{hold_id}/memories")
    return {version["text"]: each["state"] for each in listed for version in each["versions"]}


def grant(world, hold_id, subject="alice"):
    ok(world.compliance.post("/access-grants", {"subject": subject, "case_id": hold_id}))


def activate(world, **rules):
    draft = ok(world.admin.post("/policy/versions", {"rules": rules}))
    ok(world.admin.post(f"/policy/versions/{draft['version']}/activate"))
    work()


def test_a_deleted_memory_is_kept_out_of_sight_until_the_last_hold_ends(acme):
    held, free = acme.agent.remember("Likes tea"), acme.agent.remember("Likes tea cakes")
    first, second = hold(acme, memories=[held]), hold(acme, memories=[held])
    portal = acme.portal()
    assert "requires us to keep a copy" in words(portal.get(f"/portal/memories/{held}/forget"))
    assert "requires us to keep a copy" not in words(portal.get(f"/portal/memories/{free}/forget"))
    page = words(portal.post(f"/portal/memories/{held}/forget", follow=True))
    assert "requires us to keep a copy" in page
    assert "Forgotten" not in page
    ok(acme.agent.delete(f"/memories/{free}"))
    work()

    assert texts(acme) == ["Likes tea"]
    assert acme.agent.recalled("tea") == acme.agent.results("/memories", subject="alice") == []
    assert acme.agent.get(f"/memories/{held}").status_code == 404
    assert kept(acme, first) == {None: "deleted"}
    grant(acme, first)
    assert kept(acme, first) == {"Likes tea": "deleted"}
    assert "Likes tea" in words(acme.console("compliance").get(f"/console/holds/{first}"))
    assert "Likes tea" not in words(acme.console("auditor").get(f"/console/holds/{first}"))
    assert [each["details"]["shown"] for each in acme.events(action="staff.looked")] == ["held"] * 2

    release(acme, first)
    work()
    assert texts(acme) == ["Likes tea"]
    assert refusal(acme.compliance.post(f"/holds/{first}/release", {"reason": "Again"})) == (
        409,
        "hold_released",
    )
    release(acme, second)
    work()
    assert texts(acme) == []


def test_a_hold_on_a_person_beats_expiry_of_memories_old_wordings_and_traces(acme, clock):
    renewed = acme.agent.remember("Lives in Berlin")
    acme.agent.remember("Likes tea")
    acme.agent.remember("Likes jazz", "bob")
    acme.share("Support likes tea")
    acme.agent.recall("tea")
    acme.agent.recall("jazz", "bob")
    placed = hold(acme)
    clock.shift(timedelta(days=100))
    ok(acme.agent.patch(f"/memories/{renewed}", {"text": "Lives in Lisbon"}))
    clock.shift(timedelta(days=100))
    work()

    assert texts(acme) == ["Likes tea", "Lives in Berlin", "Lives in Lisbon", "Support likes tea"]
    assert [each["text"] for each in acme.agent.results(f"/memories/{renewed}/versions")] == [
        "Lives in Lisbon"
    ]
    with acme.entered():
        assert [trace.query for trace in Trace.objects.all()] == ["tea"]
    assert [each["id"] for each in acme.compliance.results("/holds", status="due")] == [placed]

    release(acme, placed)
    work()
    assert texts(acme) == ["Lives in Lisbon"]
    with acme.entered():
        assert not Trace.objects.exists()


def test_a_hold_beats_policy_withdrawn_consent_and_an_incident(acme):
    said = ["Pays by invoice", "Phone is +44 20 7946 0958", "Reach her at ann@example.com", "Wiki says tea"]
    acme.agent.remember(said[0], purpose="billing")
    acme.agent.remember(said[1])
    redacted = acme.agent.remember(said[2])
    acme.agent.remember(said[3], source="trusted_system")
    placed = hold(acme)

    ok(acme.agent.post("/consents", {"subject": "alice", "purpose": "billing", "granted": False}))
    activate(acme, phone="refuse", email="redact")
    activate(acme, phone="refuse", email="redact", trace_days=5)
    suspicion = {"title": "Bad feed", "source": "trusted_system", "since": "2020-01-01T00:00:00Z"}
    incident = ok(acme.admin.post("/incidents", suspicion))
    ok(acme.admin.post(f"/incidents/{incident['id']}/decisions", {"decision": "delete"}))
    work()

    serving = ["Reach her at [email]"]
    assert [each["text"] for each in acme.agent.results("/memories", subject="alice")] == serving
    assert [each["text"] for each in acme.agent.results(f"/memories/{redacted}/versions")] == serving
    assert texts(acme) == sorted([*said, *serving])
    release(acme, placed)
    work()
    assert texts(acme) == serving


def test_a_hold_keeps_the_list_of_things_not_to_learn(acme):
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Likes tea')}", block_relearning="true"))
    (block,) = acme.agent.results("/blocks", subject="alice")
    placed = hold(acme)
    assert refusal(acme.agent.delete(f"/blocks/{block['id']}")) == (409, "held")
    release(acme, placed)
    ok(acme.agent.delete(f"/blocks/{block['id']}"))


def test_a_hold_that_races_a_purge_either_keeps_the_text_or_is_refused(acme):
    for number in range(4):
        memory_id = acme.agent.remember(f"Likes tea {number}")
        ok(acme.agent.delete(f"/memories/{memory_id}"))
        terms = {"subject": "alice", "memories": [memory_id], "reason": "A dispute"}
        placed, _ = at_once(partial(acme.compliance.post, "/holds", terms), work)
        assert placed.status_code == (201 if f"Likes tea {number}" in texts(acme) else 400)


@pytest.mark.replays("hold.changed", "hold.released", "hold.surveyed")
def test_after_a_restore_nothing_is_removed_until_the_holds_are_back(acme, clock):
    gone, held, freed = (acme.agent.remember(f"Likes tea {n}") for n in range(3))
    acme.agent.remember("Likes jazz", "bob", expires_at=(timezone.now() + timedelta(hours=1)).isoformat())
    with turned_back():
        ok(acme.agent.delete(f"/memories/{gone}"))
        work()
        ended = hold(acme, memories=[freed])
        ok(acme.agent.delete(f"/memories/{freed}"))
        release(acme, ended)
        work()
        placed, bobs = hold(acme, matter="Case 7"), hold(acme, "bob")
        ok(acme.compliance.patch(f"/holds/{placed}", {"matter": "Case 8"}))
        ok(acme.agent.delete(f"/memories/{held}"))
    clock.shift(timedelta(hours=2))
    work()
    assert len(texts(acme)) == 4

    replay()
    work()

    assert texts(acme) == ["Likes jazz", "Likes tea 1"]
    in_force = acme.compliance.results("/holds", status="in_force")
    assert {each["id"]: each["matter"] for each in in_force} == {placed: "Case 8", bobs: ""}
    grant(acme, placed)
    assert kept(acme, placed) == {"Likes tea 1": "deleted"}


@pytest.mark.replays("hold.placed")
def test_a_job_waits_for_a_hold_that_was_cut_short_after_its_journal_entry(acme, clock):
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Likes tea')}"))
    with acme.entered():
        placing.place(acme.system, placing.Terms(subject="alice", reason="A dispute"))
        transaction.set_rollback(True)
    work()
    with acme.entered():
        assert Job.objects.get(kind="memories.purge_deleted").status == "waiting"
    replay()
    clock.shift(10)
    work()
    assert texts(acme) == ["Likes tea"]


def test_bad_terms_are_refused_by_name(acme):
    bobs, mine = acme.agent.remember("Likes jazz", "bob"), acme.agent.remember("Likes tea")
    admin = next(each["id"] for each in acme.admin.results("/staff") if each["roles"] == ["admin"])
    for field, terms in [
        ("subject", {}),
        ("subject", {"subject": "*"}),
        ("memories", {"subject": "alice", "memories": []}),
        ("memories", {"subject": "alice", "memories": [mine, bobs]}),
        ("memories", {"memories": [mine]}),
        ("reason", {"subject": "alice", "reason": " "}),
        ("review_on", {"subject": "alice", "review_on": "2001-01-01"}),
        ("owner_id", {"subject": "alice", "owner_id": admin}),
    ]:
        reply = acme.compliance.post("/holds", {"reason": "A dispute", **terms})
        assert (reply.status_code, reply.json()["errors"][0]["field"]) == (400, field)
    assert acme.compliance.results("/holds") == []


@pytest.mark.parametrize(("covers", "status"), [("memories", 302), ("everything", 400)])
def test_an_officer_picks_memories_on_the_persons_page(acme, covers, status):
    chosen, _other = acme.agent.remember("Likes tea"), acme.agent.remember("Likes jazz")
    console, page = acme.console("compliance"), f"/console/people/{id_of(acme)}/hold"
    shown = console.get(page)
    assert chosen in shown.content.decode()
    assert "Likes tea" not in words(shown)
    terms = {name: shown.context["form"][name].value() for name in ("owner_id", "review_on")}
    reply = console.post(
        page, terms | {"covers": covers, "ticked": chosen, "ground": "legal_duty", "reason": "Tax"}
    )
    assert reply.status_code == status
    assert [each["memories"] for each in acme.compliance.results("/holds")] == [[chosen]] * (status == 302)
