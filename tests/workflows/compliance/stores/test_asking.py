import base64
import hmac
from datetime import timedelta

import pytest

from governance.vault import keys
from governance.vault.models import Key
from tests.outside import connect, copied, errand_of, result_of, retry_all, sent, serving
from tests.workflows.people.linking import alias
from tests.world import ok, refusal, turned_back, words, work
from workflows.models.connections import Copy
from workflows.replay import replay

pytestmark = pytest.mark.slow


@pytest.fixture
def crm(acme, settings):
    """A customer's endpoint, which checks signatures as standardwebhooks.com says and pages by two."""
    settings.ALLOW_PRIVATE_ADDRESSES = True
    notes = {"alice": ["Lives in Lisbon", "Plays the oboe", "Likes tea"], "nia": ["Likes scones"]}

    def respond(call):
        signed = f"{call.headers['webhook-id']}.{call.headers['webhook-timestamp']}.".encode() + call.raw
        expected = hmac.digest(base64.b64decode(server.secret.removeprefix("whsec_")), signed, "sha256")
        if call.headers["webhook-signature"] != f"v1,{base64.b64encode(expected).decode()}":
            return 401
        if call.body["type"] == "subject.erase":
            notes.pop(call.body["subject"], None)
            return 202
        theirs, start = notes.get(call.body["subject"], []), call.body["cursor"] or 0
        items = [{"id": number, "text": text} for number, text in enumerate(theirs)]
        return {"items": items[start : start + 2], "next": start + 2 if theirs[start + 2 :] else None}

    with serving(respond) as server:
        body = {"name": "CRM", "kind": "webhook", "settings": {"url": f"{server.url}/privacy/"}}
        added = ok(acme.admin.post("/connections", body))
        server.notes, server.id, server.secret = notes, added["id"], added["signing_secret"]
        yield server


def test_a_webhook_is_asked_what_it_holds_told_to_erase_and_asked_again(acme, crm):
    assert ok(acme.admin.post(f"/connections/{crm.id}/test"))["works"]
    assert copied(acme) == ["Likes tea", "Lives in Lisbon", "Plays the oboe"]

    assert result_of(acme, sent(acme, "erasure")) == ("erased", 3)

    assert [call.body["type"] for call in crm.calls[-2:]] == ["subject.erase", "subject.find"]
    assert list(crm.notes) == ["nia"]
    assert crm.secret not in acme.admin.get(f"/connections/{crm.id}").content.decode()
    assert refusal(acme.admin.post(f"/connections/{crm.id}/scan")) == (409, "cannot_list")
    ok(acme.admin.post(f"/connections/{crm.id}/secret"))
    assert "refused the credentials" in ok(acme.admin.post(f"/connections/{crm.id}/test"))["message"]


def test_a_strangers_copies_go_with_their_key_when_the_request_closes(acme, crm):
    assert copied(acme, "nia") == ["Likes scones"]
    (request,) = acme.compliance.results("/privacy-requests")
    ok(acme.compliance.post(f"/privacy-requests/{request['id']}/cancel", {"reason": "Withdrawn"}))
    work()
    with acme.entered():
        assert not Copy.objects.exists()
    assert Key.objects.get(id=errand_of(acme, request["id"])["id"]).destroyed_at


@pytest.mark.parametrize(
    "answer", [503, 404, {"detail": "ok"}, {"items": {}}, {"items": [{"id": 1, "subject": "bob"}]}]
)
def test_a_bad_answer_settles_nothing_and_is_tried_again(acme, crm, answer):
    crm.outage = answer
    request_id = sent(acme, "erasure")
    errand = errand_of(acme, request_id)
    assert (errand["result"], errand["settled_at"]) == ("unreachable", None)
    assert {call.body["type"] for call in crm.calls} == {"subject.find"}

    crm.outage = None
    ok(acme.compliance.post(f"/errands/{errand['id']}/retry"))
    work()
    assert result_of(acme, request_id) == ("erased", 3)


def test_an_erasure_waits_for_a_store_that_is_down_and_its_receipt_says_what_came_of_it(acme, crm, desk):
    crm.outage = 503
    request_id = desk.run("erasure")
    waiting = desk.read(request_id)
    assert (waiting["status"], waiting["receipt"]["outside_stores"][0]["result"]) == (
        "waiting",
        "unreachable",
    )

    crm.outage = None
    ok(acme.admin.post(f"/connections/{crm.id}/test"))
    work()

    done = desk.read(request_id)
    (store,) = done["receipt"]["outside_stores"]
    assert (done["status"], store["connection"], store["result"], store["found"]) == (
        "completed",
        "CRM",
        "erased",
        3,
    )


@pytest.mark.slow
@pytest.mark.replays("errand.sent", "errand.settled")
def test_a_restore_loses_neither_a_connection_nor_an_errand_nor_its_result(acme, crm, desk):
    crm.outage = 503
    requests = [desk.file("erasure", subject=each) for each in ("alice", "nia")]
    with turned_back():
        ok(acme.admin.patch(f"/connections/{crm.id}", {"name": "Sales"}))
        for request_id in requests:
            desk.do(request_id, "approve")
        work()
        ok(acme.compliance.post(f"/errands/{errand_of(acme, requests[1])['id']}/confirm", {"note": "Phoned"}))
    crm.outage = None
    keys.cipher.cache_clear()

    replay()
    work()
    retry_all()

    assert [result_of(acme, each) for each in requests] == [("erased", 3), ("confirmed_by_staff", None)]
    assert (errand_of(acme, requests[0])["connection"], list(crm.notes)) == ("Sales", ["nia"])
    assert [desk.read(each)["status"] for each in requests] == ["completed"] * 2


def test_a_manual_task_waits_for_an_officer_even_once_its_connection_is_removed(acme):
    connection_id = connect(acme, "manual", "Paper files", instructions="Ask the archive")
    request_id = sent(acme, "erasure")
    errand, officer = errand_of(acme, request_id), acme.console("compliance")
    task = f"/console/requests/errands/{errand['id']}/confirm"
    assert "look again: alice Ask the archive" in words(officer.get(task))
    ok(acme.admin.delete(f"/connections/{connection_id}"))
    work()
    assert result_of(acme, request_id) == ("for_staff", None)

    assert officer.post(task, {"note": " "}).status_code == 400
    assert officer.post(task, {"note": "Shredded"}).status_code == 302

    assert result_of(acme, request_id) == ("confirmed_by_staff", None)
    assert Key.objects.get(id=errand["id"]).destroyed_at
    assert refusal(acme.compliance.post(f"/errands/{errand['id']}/retry")) == (409, "errand_settled")
    assert "to a connection" in words(officer.get("/console/audit"))


@pytest.mark.slow
def test_a_store_is_asked_under_every_id_even_after_the_persons_key_is_gone(acme, crm, desk):
    ok(alias(acme.agent, "alice", "Al@Example.com"))
    crm.notes["al@example.com"] = ["Owns a kayak"]
    assert "Owns a kayak" in copied(acme)
    crm.outage = 503
    request_id = desk.run("erasure")
    assert desk.read(request_id)["receipt"]["key_destroyed_at"]

    crm.outage = None
    retry_all()

    assert (result_of(acme, request_id), list(crm.notes)) == (("erased", 4), ["nia"])


def test_nothing_found_waits_until_the_endpoint_has_found_someone(acme, crm):
    del crm.notes["alice"]
    trial = ok(acme.admin.post(f"/connections/{crm.id}/test"))
    assert (trial["works"], trial["finds_people"]) == (True, False)
    assert "Has found no one yet" in words(acme.console("admin").get(f"/console/connections/{crm.id}"))
    requests = [sent(acme, type, "zed") for type in ("access", "erasure")]
    assert [result_of(acme, each)[0] for each in requests] == ["unverified"] * 2

    acme.console("admin").post(f"/console/connections/{crm.id}/test", {"subject": "nia"})
    work()

    assert [result_of(acme, each) for each in requests] == [("nothing_found", 0)] * 2
    assert ok(acme.admin.get(f"/connections/{crm.id}"))["health"] == "working"


@pytest.mark.slow
@pytest.mark.parametrize(("decision", "result"), [("include", ("erased", 3)), ("leave", ("left", 0))])
def test_an_officer_decides_on_undated_items_once_an_erasure_is_late(
    acme, crm, desk, clock, decision, result
):
    crm.outage = 503
    request_id = desk.run("erasure")
    if decision == "leave":
        acme.agent.remember("Has moved to Porto")
    else:
        clock.shift(timedelta(hours=2))
    crm.outage = None
    retry_all()
    errand = errand_of(acme, request_id)
    assert (errand["result"], errand["doubtful"], len(crm.notes["alice"])) == ("needs_decision", 3, 3)
    assert desk.read(request_id)["status"] == "waiting"

    page, officer = f"/console/requests/errands/{errand['id']}/decide", acme.console("compliance")
    assert "cover these 3 items" in words(officer.get(page))
    assert officer.post(page, {"decision": decision}).status_code == 302
    work()

    (store,) = desk.read(request_id)["receipt"]["outside_stores"]
    assert (store["result"], store["found"]) == result
    assert ("alice" in crm.notes, "and left: 3" in store["sentence"]) == (decision == "leave",) * 2
    assert desk.read(request_id)["status"] == "completed"


@pytest.mark.replays("connection.removed", "connection.saved")
def test_a_restore_keeps_a_new_connection_and_brings_back_no_removed_one(acme):
    removed = connect(acme, "manual", "Attic", instructions="Look")
    with turned_back():
        ok(acme.admin.delete(f"/connections/{removed}"))
        kept = connect(acme, "manual", "Cellar", instructions="Look")
    assert [each["id"] for each in acme.admin.results("/connections")] == [removed]

    replay()

    assert [each["id"] for each in acme.admin.results("/connections")] == [kept]
