import csv
import io
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.world import ok, refusal, words, work

pytestmark = pytest.mark.slow

MARCH = datetime(2027, 3, 10, 12, tzinfo=UTC)


def test_a_deadline_is_extended_once_in_time_and_with_a_reason(desk, clock):
    clock.move_to(MARCH)
    request, other = (desk.file("access", received_on="2027-03-05") for _ in range(2))
    assert (
        desk.read(request).items() >= {"status": "received", "due_on": "2027-04-05", "days_left": 26}.items()
    )
    assert refusal(desk.post(request, "extend", reason=" ")) == (400, "blank")

    clock.move_to(datetime(2027, 4, 5, 23, tzinfo=UTC))
    extended = desk.do(request, "extend", reason="Three systems to search")
    assert extended["due_on"] == "2027-06-07"
    assert "Three systems to search" in extended["reply"]
    assert refusal(desk.post(request, "extend", reason="More")) == (409, "already_extended")

    desk.configure(time_zone="Europe/Berlin")  # where it is the next day already
    assert refusal(desk.post(other, "extend", reason="Busy")) == (409, "extension_too_late")
    queue = words(desk.world.console("compliance").get("/console/requests"))
    assert queue.index("1 day overdue") < queue.index("62 days left")


def test_only_proof_that_was_asked_for_in_time_moves_the_uk_deadline(desk, clock):
    clock.move_to(MARCH)
    overdue, routine = (
        desk.file("access", regime="uk_gdpr", received_on=on) for on in ("2026-12-28", "2027-03-05")
    )
    assert refusal(desk.post(overdue, "ask-for-proof", reason="A copy of a bill")) == (409, "proof_too_late")
    assert desk.do(overdue, "identity", method="Known customer")["days_left"] == -41
    assert refusal(desk.post(overdue, "extend", reason="Busy")) == (409, "extension_too_late")
    assert desk.do(routine, "identity", method="Known customer")["due_on"] == "2027-04-05"

    erasure = desk.file("erasure", regime="uk_gdpr", received_on="2027-03-05")
    asked = desk.do(erasure, "ask", question="Which account?")
    assert (asked["clock_paused"], "stands still" in asked["reply"]) == (False, False)
    clock.shift(timedelta(days=9))
    assert desk.do(erasure, "clarify", answer="Both")["due_on"] == "2027-04-05"
    assert "complain to us" in desk.do(erasure, "refuse", ground="identity", reason="No proof")["reply"]


def test_a_ccpa_opt_out_has_fifteen_business_days_and_no_more(desk, clock):
    clock.move_to(MARCH)
    request = desk.file("objection", regime="ccpa", received_on="2027-03-05")
    assert desk.read(request)["due_on"] == "2027-03-25"
    assert refusal(desk.post(request, "extend", reason="Busy")) == (409, "not_extendable")
    reply = desk.do(request, "refuse", ground="unfounded", reason="Sent by a bot")["reply"]
    assert "California Privacy Protection Agency" in reply


def test_the_uk_clock_starts_with_proof_and_stands_still_for_a_clarification(acme, desk, clock):
    clock.move_to(MARCH)
    request = desk.file("access", regime="uk_gdpr", received_on="2027-03-05")
    asked = desk.do(request, "ask-for-proof", reason="A recent bill", on="2027-03-06")
    assert "We need proof of who you are: A recent bill" in asked["reply"]
    desk.do(request, "identity", method="The address did not match", confirmed=False)
    assert refusal(desk.post(request, "approve")) == (409, "identity_in_doubt")
    assert refusal(desk.post(request, "identity", method="Called", on="2027-03-04")) == (400, "invalid")
    assert desk.do(request, "identity", method="Called back", on="2027-03-08")["due_on"] == "2027-04-08"
    assert desk.do(request, "identity", method="Called again")["due_on"] == "2027-04-08"

    desk.do(request, "ask", question="Which assistant?")
    clock.shift(timedelta(days=40))
    assert desk.read(request).items() >= {"clock_paused": True, "days_left": 29}.items()
    portal = acme.portal()
    assert "We have a question" in words(portal.get("/portal/"))
    page = words(portal.post(f"/portal/data/requests/{request}", {"answer": "The helper"}, follow=True))
    assert "due by 18 May 2027" in page
    assert "Called back" not in page
    assert desk.do(request, "approve")["status"] == "running"


def test_a_refusal_gives_its_reasons_and_the_way_to_complain(acme, desk):
    desk.configure(complaint_route="Write to the Example Authority.")
    request = desk.file("access")
    assert refusal(desk.post(request, "refuse", ground="excessive")) == (400, "required")
    assert desk.do(request, "refuse", ground="excessive", reason="The ninth today")["status"] == "refused"
    page = words(acme.portal().get(f"/portal/data/requests/{request}"))
    assert "The request is excessive. The ninth today Write to the Example Authority." in page
    for step, body in ("approve", {}), ("cancel", {}), ("extend", {"reason": "Why not"}):
        assert refusal(desk.post(request, step, **body)) == (409, "request_closed")
    events = acme.events(resource_id=request)
    assert [each["action"] for each in events] == ["request.received", "request.refused"]
    assert "ninth" not in str(events)
    assert "refused a privacy request" in words(acme.console("auditor").get("/console/audit"))


def test_the_way_to_complain_is_that_of_the_requests_law(acme, desk):
    for regime, way in (
        ("uk_gdpr", "You can complain to us, and to"),
        ("ccpa", "California’s Attorney General"),
    ):
        request = desk.file("access", regime=regime)
        desk.do(request, "refuse", ground="excessive", reason="The ninth today")
        assert way in words(acme.portal().get(f"/portal/data/requests/{request}"))


def test_a_stranger_is_told_that_nothing_is_held_and_is_not_remembered_for_asking(acme, desk):
    people = acme.compliance.results("/subjects")
    for kind in "access", "portability", "correction":
        answered = desk.read(desk.run(kind, "nobody"))
        assert answered.items() >= {"status": "completed", "nothing_held": True, "subject": None}.items()
        assert "No one was found under the id" in answered["reply"]
        assert ("for mentions of you, and found none" in answered["reply"]) == (kind == "access")
    assert acme.compliance.results("/subjects") == people
    assert len(acme.compliance.results("/privacy-requests", subject="nobody")) == 3

    early = desk.file("portability", "newcomer")
    assert desk.read(early)["subject"] == "newcomer"
    acme.agent.remember("Likes tea", "newcomer")
    desk.do(early, "approve")
    work()
    assert desk.read(early)["package"]["size"] > 0


def test_an_agent_passes_requests_on_and_follows_only_those(acme, desk):
    host, staffs = acme.key(permissions=["consents:write"]), desk.file("access")
    body, once = {"subject": "alice", "type": "objection"}, {"Idempotency-Key": "ticket-7"}
    filed = ok(host.post("/privacy-requests", body, headers=once))
    assert ok(host.post("/privacy-requests", body, headers=once))["id"] == filed["id"]
    assert (filed["status"], filed["channel"]) == ("received", "api")
    assert refusal(host.post("/privacy-requests", body | {"type": "erasure"})) == (403, "permission_missing")
    assert [each["id"] for each in host.results("/privacy-requests")] == [filed["id"]]
    assert host.get(f"/privacy-requests/{staffs}").status_code == 404
    desk.do(filed["id"], "notes", note="Ask legal")
    assert "Ask legal" not in str(ok(host.get(f"/privacy-requests/{filed['id']}")))


def test_bad_input_is_named(acme, desk):
    for field, value in [
        ("subject", "*"),
        ("type", "delete"),
        ("regime", "lgpd"),
        ("received_on", "05/03/2027"),
        ("received_on", "2027-02-30"),
        ("received_on", "9999-12-31"),
        ("details", "x" * 4001),
        ("details", "\0"),
        ("purposes", ["unknown"]),
    ]:
        reply = desk.api.post("/privacy-requests", {"subject": "alice", "type": "objection", field: value})
        assert (reply.status_code, reply.json()["errors"][0]["field"]) == (400, field)
    for field, value in ("calendar", "XX"), ("time_zone", "Mars"), ("record_months", 23), ("grace_hours", -1):
        reply = desk.api.patch("/privacy-requests/settings", {field: value})
        assert (reply.status_code, reply.json()["errors"][0]["field"]) == (400, field)
    assert desk.configure(calendar=" gb-sct")["calendar"] == "GB-SCT"
    entry = {"subject": "alice", "type": "access", "regime": "gdpr", "received_on": "2099-01-01"}
    assert "This lies in the future" in words(acme.console("compliance").post("/console/requests/new", entry))
    assert desk.api.results("/privacy-requests") == []


def test_the_register_is_exported_safely_and_kept_for_two_years(acme, desk, clock):
    clock.move_to(MARCH)
    desk.configure(calendar="DE")
    late = desk.file("access", "=cmd()", received_on="2027-01-31", reference="@ticket", details="My secret")
    desk.do(late, "refuse", ground="identity", reason="+No reply")
    waiting = desk.file("correction", "=cmd()", received_on="2027-02-26")
    restriction = desk.run("restriction")
    desk.configure(calendar="")

    text = acme.auditor.get("/privacy-requests/export").getvalue().decode("utf-8-sig")
    first, second, _ = csv.DictReader(io.StringIO(text))
    wanted = {"reference": "'@ticket", "refusal_reason": "'+No reply", "days_taken": "38", "in_time": "False"}
    assert first.items() >= wanted.items()
    assert (second["person"], second["due_on"]) == ("'=cmd()", "2027-03-30")
    assert "secret" not in text
    assert acme.auditor.get("/privacy-requests/export", status="open").getvalue().count(b"\n") == 2

    def kept():
        work()
        page = ok(desk.api.get("/privacy-requests", order="due", limit=2))
        return [
            each["id"] for each in page["results"] + (desk.api.results(page["next"]) if page["next"] else [])
        ]

    clock.move_to(MARCH.replace(year=2029, day=9))
    assert kept() == [late, waiting, restriction]
    clock.shift(timedelta(days=2))
    assert kept() == [waiting, restriction]


def test_officers_are_reminded_before_a_deadline(acme, desk, clock, settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example"
    clock.move_to(MARCH)
    request = desk.file("access", regime="ccpa", received_on="2027-03-05", details="My secret")

    def sent_on(month, day):
        mailoutbox.clear()
        clock.move_to(datetime(2027, month, day, 13, tzinfo=UTC))
        work()
        return "\n".join(f"{mail.to} {mail.subject} {mail.body}" for mail in mailoutbox)

    first = sent_on(3, 10)
    assert len(mailoutbox) == 1
    assert "compliance@acme.example" in first
    assert f"/console/requests/{request}" in first
    assert "alice" not in first
    assert "secret" not in first
    assert sent_on(3, 14) == ""
    assert "Acknowledge it by 2027-03-18" in sent_on(3, 15)
    desk.do(request, "acknowledge")
    assert sent_on(4, 10) == ""
    assert "7 days left" in sent_on(4, 11)
    assert sent_on(4, 12) == ""
    assert "1 day overdue" in sent_on(4, 19)
    desk.do(request, "cancel")
    assert sent_on(4, 20) == ""


def test_a_failed_identity_check_holds_a_package_up_until_one_passes(acme, desk):
    acme.agent.remember("Likes tea")
    request, console = desk.file("access"), acme.console("compliance")
    desk.do(request, "identity", method="Called back")
    desk.do(request, "approve")
    assert "every 2s" in console.get(f"/console/requests/{request}").content.decode()
    desk.do(request, "identity", method="The number was a stranger's", confirmed=False)
    work()
    held = desk.read(request)
    assert (held["status"], held["package"], held["identity_confirmed_on"]) == ("waiting", None, None)
    assert refusal(desk.post(request, "release")) == (409, "identity_in_doubt")
    assert "Identity The last check failed" in words(console.get(f"/console/requests/{request}"))

    desk.do(request, "identity", method="Came in with a passport")
    work()
    assert desk.read(request)["package"]["size"] > 0
    desk.ask_for_access("alice", request)
    assert (
        "cannot hand over" in desk.do(request, "identity", method="It was forged", confirmed=False)["reply"]
    )


def test_redacting_again_keeps_what_was_blacked_out(acme, desk):
    acme.share("Alice told Bob and Carol about the rota", subject="dora")
    request = desk.run("access")
    (mention,) = desk.api.results(f"/privacy-requests/{request}/mentions")
    for passage in ("Bob", "Carol"):
        desk.do(request, f"mentions/{mention['id']}", decision="redact", hide=[passage])
    page = words(acme.console("compliance").get(f"/console/requests/{request}/mentions/{mention['id']}"))
    assert "Alice told █████ and █████ about the rota" in page


def test_the_export_follows_the_search(acme, desk):
    odd = '"><b>x'
    for name in ("alice", odd):
        desk.file("access", name)
    console = acme.console("auditor")
    page = console.post("/console/requests", {"query": odd}).text
    assert re.search(r'value="&quot;&gt;&lt;b&gt;x"\s*>\s*Export these', page)
    exports = (
        console.post("/console/requests/export", {"query": odd}),
        acme.auditor.get("/privacy-requests/export", subject=odd),
    )
    for export in exports:
        (row,) = csv.DictReader(io.StringIO(export.getvalue().decode("utf-8-sig")))
        assert row["person"] == odd


def test_nothing_is_approved_or_completed_while_the_requester_is_in_doubt(desk):
    request = desk.file("correction")
    desk.do(request, "ask-for-proof", reason="A recent bill")
    assert refusal(desk.post(request, "approve")) == (409, "awaits_proof")
    desk.do(request, "identity", method="A bill")
    desk.do(request, "approve")
    desk.do(request, "identity", method="The bill is forged", confirmed=False)
    assert refusal(desk.post(request, "complete", answer="Done")) == (409, "identity_in_doubt")
