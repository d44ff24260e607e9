from datetime import timedelta
from functools import partial

import pytest
from django.db import connection
from django.utils import timezone

from governance.auth.authentication import actor_for_key
from governance.models import Owner, Review, Staff, Subject
from governance.vault import keys
from governance.vocabulary import Source
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.models import Version
from memories.writing import writes
from tests.outside import connect, errand_of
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
from tests.world import at_once, ok, refusal, work
from workflows.compliance.erasure import rows


def reasons(response):
    return [each["code"] for each in response.json()["reasons"]]


def test_everything_of_the_person_goes_and_nothing_of_anyone_else(acme, globex, monkeypatch):
    monkeypatch.setattr(rows, "BATCH", 3)
    first = acme.agent.remember("Lives in Berlin")
    ok(acme.agent.patch(f"/memories/{first}", {"text": "Lives in Lisbon"}))
    acme.agent.remember("Likes sardines", derived_from=[first])
    acme.agent.remember("Is allergic to peanuts")
    acme.agent.remember("Dislikes sardines")
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Plays the oboe')}", block_relearning="true"))
    session = ok(acme.agent.post("/sessions", {"subject": "alice"}))["id"]
    ok(acme.agent.post(f"/sessions/{session}/turns", {"role": "user", "content": "Hello"}))
    trace = acme.agent.recall("Where does she live?")["trace_id"]
    work()
    bound, portal, alice = acme.key(subject="alice"), acme.portal(), id_of(acme)
    acme.hire("ann", roles=["auditor"], subject="alice")
    acme.agent.remember("Lives in Oslo", "bob")
    globex.agent.remember("Lives in Rome")
    assert len(tables_with(acme, alice)) >= 14

    request = approve(acme)

    # No worker has run yet.
    assert (state(acme, request)["status"], state(acme, request)["receipt"]) == ("running", None)
    assert acme.agent.recalled("Where does she live?") == []
    for path in (f"/memories/{first}", f"/traces/{trace}", f"/sessions/{session}"):
        assert acme.agent.get(path).status_code == 404, path
    assert (bound.get("/memories").status_code, portal.get("/portal/").status_code) == (401, 403)
    assert "alice" not in [each["subject"] for each in acme.agent.results("/subjects")]

    work()

    done = state(acme, request)
    erased = done["receipt"]["erased"]
    assert (done["status"], done["receipt"]["retained"]) == ("completed", [])
    assert [erased[name] for name in ("memories", "versions", "traces", "turns", "blocks")] == [4, 5, 1, 1, 1]
    assert tables_with(acme, alice) == set()
    assert (texts(acme), texts(globex)) == (["Lives in Oslo"], ["Lives in Rome"])
    with acme.entered():
        assert not Owner.objects.filter(id=alice).exists()
        assert not Staff.objects.filter(subject_id=alice).exists()
    with pytest.raises(keys.KeyDestroyed):
        keys.cipher(alice)
    assert len(acme.events(action="memory.created", subject_id=alice)) == 5


def test_nothing_from_before_brings_the_person_back_and_they_can_start_afresh(acme):
    acme.agent.remember("Lives in Berlin")
    said = {"subject": "alice", "turns": [{"role": "user", "content": "I am vegetarian"}]}
    ok(acme.agent.post("/extractions", said))
    before, earlier, late = id_of(acme), timezone.now().isoformat(), actor_for_key(acme.agent.key)
    erase(acme)

    def old_material():
        draft = Draft(Content("Lives in Berlin"), Source.USER_STATEMENT)
        return [
            [each.code for each in writes.remember(late, Address(subject="alice"), draft).reasons],
            reasons(acme.agent.write("Lives in Berlin", observed_at=earlier)),
            reasons(acme.agent.write("Lives in Berlin", source="import")),
            reasons(acme.agent.write("Alice has the keys", observed_at=earlier, scope="tenant")),
        ]

    assert old_material() == [["forgotten"]] * 4
    assert acme.compliance.results("/subjects", subject="alice") == []
    assert acme.agent.write("Lives in Lisbon").status_code == 201
    assert id_of(acme) != before
    assert old_material() == [["forgotten"]] * 4
    assert (
        acme.agent.write("Likes tea", source="import", observed_at=timezone.now().isoformat()).status_code
        == 201
    )
    assert texts(acme) == ["Likes tea", "Lives in Lisbon"]


def test_someone_unknown_gets_a_receipt_and_is_not_imported_later(acme):
    done = state(acme, erase(acme, "nobody"))
    assert (done["status"], set(done["receipt"]["erased"].values())) == ("completed", {0})
    assert reasons(acme.agent.write("Likes tea", "nobody", source="import")) == ["forgotten"]


def test_writes_that_race_the_erasure_leave_nothing_under_the_old_person(acme):
    acme.agent.remember("Likes tea")
    alice, request = id_of(acme), ask(acme)

    def finish():
        ok(acme.compliance.post(f"{request}/approve"))
        work()

    def keep_writing(**fields):
        return {acme.agent.write(f"Likes tea number {n}", **fields).status_code for n in range(8)}

    _, *statuses = at_once(finish, keep_writing, partial(keep_writing, scope="tenant"))
    work()

    assert set().union(*statuses) <= {201, 202, 404, 409, 422}
    assert state(acme, request)["status"] == "completed"
    assert tables_with(acme, alice) == set()
    with acme.entered():
        assert not Version.objects.filter(worked_for_id=alice).exists()


def test_a_hold_placed_after_approval_keeps_its_memory_and_the_request_waits(acme):
    held, *_others = (acme.agent.remember(f"Likes tea {n}") for n in range(3))
    acme.agent.recall("tea")
    alice, request = id_of(acme), approve(acme)
    placed = hold(acme, memories=[held])
    work()

    waiting = state(acme, request)
    assert (waiting["status"], waiting["receipt"]["erased"]["memories"]) == ("waiting", 2)
    assert [(each["id"], each["memories"]) for each in waiting["receipt"]["retained"]] == [(placed, 1)]
    assert tables_with(acme, alice) == {"governance.Subject", "memories.Memory", "memories.Version"}
    assert (texts(acme), acme.agent.recalled("tea")) == (["Likes tea 0"], [])
    ok(acme.compliance.post("/access-grants", {"subject_id": str(alice), "case_id": placed}))
    (kept,) = acme.compliance.results(f"/holds/{placed}/memories")
    assert kept["versions"][0]["text"] == "Likes tea 0"

    acme.agent.remember("Likes coffee")
    assert acme.agent.recalled("Likes tea or coffee") == ["Likes coffee"]
    release(acme, placed)
    work()

    done = state(acme, request)
    assert (done["status"], done["receipt"]["erased"]["memories"], done["receipt"]["retained"]) == (
        "completed",
        3,
        [],
    )
    assert (tables_with(acme, alice), texts(acme)) == (set(), ["Likes coffee"])


@pytest.mark.slow
def test_a_hold_on_the_person_keeps_all_from_agents_until_the_last_one_ends(acme, clock):
    acme.agent.remember("Likes tea")
    acme.share("Support likes tea")
    session = ok(acme.agent.post("/sessions", {"subject": "alice"}))["id"]
    ok(acme.agent.post(f"/sessions/{session}/turns", {"role": "user", "content": "Hello"}))
    alice, first, second = id_of(acme), hold(acme), hold(acme)
    request = erase(acme)
    assert acme.agent.get(f"/sessions/{session}/history").status_code == 404
    assert acme.agent.recalled("tea", "bob") == acme.agent.recalled("tea") == []
    again = erase(acme)
    clock.shift(timedelta(days=400))
    release(acme, first)
    work()

    assert [state(acme, each)["status"] for each in (request, again)] == ["waiting"] * 2
    assert [each["id"] for each in state(acme, request)["receipt"]["retained"]] == [second]
    assert texts(acme) == ["Likes tea", "Support likes tea"]
    assert "workflows.Turn" in tables_with(acme, alice)

    release(acme, second)
    work()
    assert [state(acme, each)["status"] for each in (request, again)] == ["completed"] * 2
    assert (tables_with(acme, alice), texts(acme)) == (set(), [])


@pytest.mark.slow
def test_shared_memories_follow_the_decisions_and_otherwise_the_stated_rule(acme):
    kept, rewritten, undecided = map(
        acme.share, ["Refunds need a form", "Alice fixes the printer", "Tea at four"]
    )
    everywhere = acme.share("Alice knows the dialling codes", scope="global")
    acme.agent.remember("Alice suggests cake", scope="tenant")
    bobs = acme.share("Standup is at nine", subject="bob")
    ok(acme.agent.patch(f"/memories/{bobs}", {"subject": "alice", "text": "Alice moved standup to ten"}))
    follower = acme.agent.remember("Takes a break for tea", "bob", derived_from=[undecided])
    alice, request = id_of(acme), ask(acme)

    def decide(memory_id, **decision):
        return acme.compliance.request("PUT", f"{request}/shared-memories/{memory_id}", decision)

    before = ok(acme.compliance.get(f"{request}/preview"))
    assert [each["memory_id"] for each in before["decide"]] == [kept, rewritten, undecided, everywhere]
    assert decide(bobs, choice="erase").status_code == 404
    assert refusal(decide(kept, choice="keep", reason="Useful")) == (400, "invalid")
    assert refusal(decide(rewritten, choice="rewrite", text="Alice fixes the printer.")) == (400, "invalid")
    ok(decide(kept, choice="keep", ground="anonymous", reason="A rule of the house"))
    ok(decide(rewritten, choice="rewrite", text="A first draft"))
    replacement = ok(decide(rewritten, choice="rewrite", text="Restart the printer"))["replacement_id"]
    assert ok(acme.compliance.get(f"{request}/preview"))["erase"]["shared_memories"] == 4

    ok(acme.compliance.post(f"{request}/approve"))
    assert refusal(decide(undecided, choice="erase")) == (409, "request_started")
    work()

    receipt = state(acme, request)["receipt"]
    assert receipt["erased"]["shared_memories"] == 4
    assert [(each["kind"], each["id"]) for each in receipt["retained"]] == [
        ("shared_memory", kept),
        ("rewritten_memory", replacement),
    ]
    assert "is erased, unless" in receipt["shared_rule"]
    assert texts(acme) == [
        "Refunds need a form",
        "Restart the printer",
        "Standup is at nine",
        "Takes a break for tea",
    ]
    assert acme.agent.get(f"/memories/{everywhere}").status_code == 404
    assert ok(acme.agent.get(f"/memories/{follower}"))["status"] == "pending_review"
    assert [each["memory"]["id"] for each in acme.admin.results("/reviews")] == [replacement]
    with acme.entered():
        assert not Version.objects.filter(worked_for_id=alice).exists()
        assert not Review.objects.filter(proposer_ids__contains=[alice]).exists()


def test_every_look_up_of_an_erasure_has_an_index(database):
    """Without one, each deleted row would read a whole table to see whether anything refers to it."""
    models = [Subject, Owner, *(store.model for store in rows.stores())]
    wanted = {key for model in models for key in rows.references_to(model)}
    wanted |= {store.model._meta.get_field(store.person.split("__")[0]) for store in rows.stores()}
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT indrelid::regclass::text, attname FROM pg_index JOIN pg_attribute "
            "ON attrelid = indrelid AND attnum = indkey[0] WHERE indpred IS NULL"
        )
        indexed = set(cursor.fetchall())
    assert (
        sorted(str(each) for each in wanted if (each.model._meta.db_table, each.column) not in indexed) == []
    )


def test_the_request_waits_for_an_outside_store_and_the_key_does_not(acme):
    acme.agent.remember("Likes tea")
    connect(acme, "manual", instructions="Ask the help desk")
    alice, request = id_of(acme), erase(acme)
    waiting = state(acme, request)
    assert (waiting["status"], waiting["receipt"]["status"]) == ("waiting", "waiting")
    assert not keys.living().filter(id=alice).exists()

    errand = errand_of(acme, waiting["id"])
    ok(acme.compliance.post(f"/errands/{errand['id']}/confirm", {"note": "They have confirmed it"}))
    work()

    done = state(acme, request)
    assert (done["status"], [each["settled"] for each in done["receipt"]["outside_stores"]]) == (
        "completed",
        [True],
    )
