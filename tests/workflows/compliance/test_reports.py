from datetime import UTC, date, datetime, time, timedelta

import pytest
from django.utils import timezone

from tests.memsteward.operations.local.running import closed_url
from tests.workflows.exchange.test_webhooks import deliver
from tests.workflows.state.runs.tasks import Task
from tests.world import ok, refusal, words, work
from workflows.compliance.requests import register
from workflows.evidence import sealing
from workflows.models.privacy import PrivacyRequest

pytestmark = pytest.mark.slow


def report(world, name, **query):
    return {
        each["name"]: each["rows"] for each in ok(world.auditor.get(f"/reports/{name}", **query))["sections"]
    }


def checklist(world):
    """Return whether each line is in order."""
    sections = report(world, "readiness")
    lines = [row for area in ("memory", "session", "workflow", "audit", "context") for row in sections[area]]
    assert sum(int(row["failed"]["text"]) for row in sections["summary"]) == sum(
        len(row["check"]) - 1 for row in lines
    )
    return {row["check"][0]: row["state"]["tone"] == "good" for row in lines}


def set_rules(world, **rules):
    draft = ok(world.admin.post("/policy/versions", {"rules": rules}))
    ok(world.admin.post(f"/policy/versions/{draft['version']}/activate"))


def test_every_line_of_the_checklist_can_pass_and_can_fail(acme, desk, clock, settings, receiver):
    seen = [checklist(acme)]

    second = acme.hire("second", roles=["admin"])
    for purpose in ("personalization", "billing"):
        ok(acme.admin.patch(f"/purposes/{purpose}", {"notice": "Why we keep it"}))
    desk.configure(contact="privacy@acme.example")
    ok(acme.admin.request("PUT", "/tool-rules", {"tool": "wipe", "effect": "deny"}))
    hook = {"name": "Archive", "url": receiver.url, "topics": ["checkpoints"]}
    sealing.seal(acme.id)
    ok(acme.compliance.post("/audit/verifications"))
    work()
    hook = ok(acme.admin.post("/webhooks", hook))
    assert not checklist(acme)["Checkpoints are sent to a place outside"]
    deliver(acme)
    ok(acme.admin.patch("/safeguards", {"needs_second_factor": True, "keys_need_approval": True}))
    seen.append(checklist(acme))
    assert all(seen[-1].values())

    ok(acme.admin.patch(f"/webhooks/{hook['id']}", {"enabled": False}))
    for text in ("My name is Ann", "My name is Anna"):
        acme.agent.remember(text)
    work()
    acme.agent.remember("Pays by invoice", purpose="billing")
    acme.agent.remember("Lockers are free", scope="tenant")
    ok(acme.agent.post("/sessions", {"subject": "alice"}))
    ok(acme.agent.post(f"/runs/{Task(acme.agent).run['id']}/cancel"))
    desk.file("access", "bob")
    acme.agent.remember("Plays chess", source="import")
    ok(acme.admin.post("/incidents", {"title": "Test", "since": "2020-01-01T00:00:00Z", "source": "import"}))
    acme.agent.remember("Likes tea", "carol")
    tomorrow = str(timezone.localdate() + timedelta(days=1))
    ok(acme.compliance.post("/holds", {"subject": "carol", "reason": "A dispute", "review_on": tomorrow}))
    store = {"name": "Old", "kind": "qdrant", "settings": {"url": closed_url(), "collection": "a"}}
    acme.admin.post(f"/connections/{ok(acme.admin.post('/connections', store))['id']}/test")
    clock.shift(timedelta(days=100))

    Task(acme.agent)
    ok(acme.agent.post("/tool-calls", {"tool": "wipe", "result": {"status": "succeeded"}}))
    set_rules(acme, card="allow", session_hours=200, trace_days=7)
    ok(acme.admin.patch("/agents/helper", {"permissions": ["memories:read"]}))
    (post,) = [each for each in second.results("/staff") if each["email"] == acme.email("second")]
    ok(acme.admin.delete(f"/staff/{post['id']}"))
    acme.seconded(acme.admin.patch("/safeguards", {"keys_need_approval": False}))
    ok(acme.admin.patch("/tenant", {"self_approval": True}))
    settings.EMBEDDING_MODEL = "none"
    clock.shift(timedelta(hours=2))
    seen.append(checklist(acme))
    assert [line for line in seen[0] if all(each[line] for each in seen)] == []


def test_retention_tells_what_is_overdue_from_what_a_hold_keeps(acme, clock):
    for person in ("alice", "bob", "carol"):
        acme.agent.remember("Pays by invoice", person, purpose="billing")
    ok(acme.compliance.post("/holds", {"subject": "bob", "reason": "A dispute"}))
    assert report(acme, "retention")["purposes"][1]["expiring"] == 3

    def memories():
        row = report(acme, "retention")["stores"][0]
        return row["overdue"]["text"], row["held"]

    clock.shift(timedelta(days=31))
    assert memories() == ("2", 1)
    work()
    assert memories() == ("0", 1)


def test_the_record_of_processing_follows_the_set_up(acme, globex, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    acme.agent.remember("Write to ann@example.com")
    globex.agent.remember("Write to bea@example.com")
    acme.seconded(
        acme.admin.request("PUT", "/model-endpoint", {"url": f"{closed_url()}/token", "model": "any"})
    )
    ok(acme.admin.patch("/agents/planner", {"enabled": False}))
    record = report(acme, "processing")
    assert [row["recipient"] for row in record["recipients"]] == ["Helper", "127.0.0.1"]
    assert [row["memories"] for row in record["purposes"]] == [1, 0]
    assert record["categories"][0] | {"treatment": ""} == {
        "category": "Email addresses",
        "treatment": "",
        "memories": 1,
    }
    assert "ann@" not in words(acme.console("auditor").get("/console/reports/processing"))


def test_requests_are_counted_by_timeliness_within_the_period(acme, desk):
    def ago(days):
        return str(timezone.localdate() - timedelta(days=days))

    desk.run("access", received_on=ago(3))
    desk.run("access", "bob", received_on=ago(45))
    desk.file("access", "carol", received_on=ago(50))
    desk.file("access", "dan")
    access = report(acme, "requests")["totals"][0]
    for since, warns in ((ago(30), False), ("2001-01-01", True)):
        page = words(acme.console("auditor").get("/console/reports/requests", {"since": since}))
        assert ("is then not counted here" in page) == warns
    assert [access[name] for name in ("received", "in_time", "late", "overdue", "open")] == [4, 1, 1, 1, 1]
    assert [row["days"] for row in report(acme, "requests", since=ago(45), until=ago(3))["requests"]] == [
        3,
        45,
    ]
    assert refusal(acme.auditor.get("/reports/requests", since=ago(1), until=ago(2)))[0] == 400
    assert report(acme, "requests", until=date.min)["requests"] == []
    assert refusal(acme.auditor.get("/reports/retention", since=ago(1)))[0] == 400
    assert refusal(acme.auditor.get("/reports/other"))[0] == 404


def test_look_ups_name_staff_person_and_purpose_until_the_person_is_erased(acme, desk):
    memory = acme.agent.remember("Likes tea")
    ok(acme.admin.post("/access-grants", {"subject": "alice", "purpose": "support", "reason": "Ticket 7"}))
    for _ in range(2):
        ok(acme.admin.get(f"/memories/{memory}"))
    found = report(acme, "lookups")
    assert [(row["people"], row["looks"]) for row in found["staff"]] == [(1, 2)]
    assert [(row["person"], row["purpose"]["text"]) for row in found["grants"]] == [
        ("alice", "To help with a problem")
    ]
    assert "To help with a problem" in words(acme.console("auditor").get("/console/reports/lookups"))
    desk.run("erasure")
    assert [(row["person"], row["looks"]) for row in report(acme, "lookups")["grants"]] == [("Erased", 2)]
    assert len(acme.events(action="report.read")) == 3


def test_the_page_lists_the_latest_requests_and_leads_to_all_of_them(acme, desk):
    for number in range(32):
        desk.file("access", f"person-{number}")
    pages = acme.console("compliance")
    short, whole = (pages.get(f"/console/reports/requests{query}").text for query in ("", "?whole=1"))
    assert [each.count('href="/console/requests/') for each in (short, whole)] == [30, 32]
    assert "These are the latest 30 of 32." in short
    assert ['href="?whole=1"' in short, "Show the whole list" in whole] == [True, False]
    assert len(report(acme, "requests")["requests"]) == 32


@pytest.mark.parametrize(("zone", "in_time"), [("CET", 0), ("Europe/Berlin", 0), ("WET", 1), ("UTC", 1)])
def test_an_answer_is_late_by_the_desks_own_midnight_in_summer_too(acme, desk, zone, in_time):
    desk.configure(time_zone=zone)
    request, due_on = desk.run("access"), date(timezone.now().year, 7, 15)
    with acme.entered():
        PrivacyRequest.objects.filter(id=request).update(
            due_on=due_on, closed_at=datetime.combine(due_on, time(22, 30), UTC)
        )
        assert register.figures(acme.system).in_time == in_time
    found = report(acme, "requests")
    assert [found["totals"][0][name] for name in ("in_time", "late")] == [in_time, 1 - in_time]
    assert found["requests"][0]["timeliness"]["text"] == ("In time" if in_time else "Late")
