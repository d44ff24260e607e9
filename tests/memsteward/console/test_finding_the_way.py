import re
import smtplib
from datetime import timedelta

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.urls import reverse

from governance.models import Job
from memsteward.api.core import reference
from memsteward.console.core.navigation import DESTINATIONS
from tests.browsing import form_on
from tests.memsteward.operations.local.running import closed_url
from tests.workflows.state.runs.tasks import Task
from tests.world import Api, ok, words, work
from workflows.evidence import sealing


def sidebar(page):
    return re.findall(
        r'href="([^"]+)"', re.search(r'<nav aria-label="Sections">.*?</nav>', page.text, re.DOTALL)[0]
    )


def hits(pages, query):
    page = pages.post("/console/search", {"query": query}, headers={"HX-Request": "true"})
    return re.findall(r'href="([^"]+)"', page.text)


def overview(world, role="admin"):
    return words(world.console(role).get("/console/"))


@pytest.mark.parametrize(
    ("role", "entries", "own_work", "not_theirs"),
    [
        ("admin", 7, "Writes, last 30 days", "Next deadlines"),
        ("reviewer", 3, "Waiting longest", "Latest activity"),
        ("compliance", 8, "Next deadlines", "Writes, last 30 days"),
    ],
)
def test_each_role_has_a_short_sidebar_and_an_overview_of_its_own_work(
    acme, role, entries, own_work, not_theirs
):
    pages = acme.console(role)
    page = pages.get("/console/")
    assert (len(sidebar(page)), own_work in words(page), not_theirs in words(page)) == (entries, True, False)
    linked = {
        link for section in sidebar(page) for link in re.findall(r'href="([^"]+)"', pages.get(section).text)
    }
    assert {each.url for each in DESTINATIONS if pages.get(each.url).status_code == 200} <= linked


def test_search_finds_pages_people_agents_teams_requests_and_ids(acme, desk):
    private, shared = acme.agent.remember("Likes tea"), acme.share("Lockers are free")
    trace, request = acme.agent.recall("tea")["trace_id"], desk.file("access", reference="DSR-0042")
    alice, pages = acme.admin.results("/subjects", subject="alice")[0]["id"], acme.console("compliance")
    expected = {
        "webh": "/console/webhooks",
        "api keys": "/console/agents",
        "alice": f"/console/people/{alice}",
        "Plan": "/console/agents/planner",
        "financ": "/console/teams/finance",
        "dsr 0042": f"/console/requests/{request}",
        request[:8]: f"/console/requests/{request}",
        f" {trace} ": f"/console/traces/{trace}",
        shared: f"/console/memories/{shared}",
        private: f"/console/audit?memory_id={private}",
    }
    assert {query: hits(pages, query)[:1] for query in expected} == {
        query: [url] for query, url in expected.items()
    }
    reviewer = acme.console("reviewer")
    assert [query for query in expected if hits(reviewer, query)] == [shared]
    assert hits(pages, "<script>" * 100) == []


def test_the_checklist_ticks_itself_and_goes_with_the_first_recalled_memory(acme):
    assert overview(acme).count("Done:") == 2
    acme.agent.recall("tea")
    assert overview(acme).count("Done:") == 3
    acme.agent.remember("Likes tea")
    assert overview(acme).count("Done:") == 4
    acme.agent.recall("tea")
    assert "first recalled memory" not in overview(acme)


def test_needs_you_has_keys_stuck_runs_failing_webhooks_and_connections(acme, desk, settings, clock):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    needs = [
        "1 key waits for approval",
        "1 run is stuck",
        "The webhook Relay is failing",
        "CRM holds up 1 erasure",
    ]
    assert not [each for each in needs if each in overview(acme)]
    ok(acme.admin.post("/webhooks", {"name": "Relay", "url": closed_url(), "topics": ["requests"]}))
    ok(acme.admin.post("/connections", {"name": "CRM", "kind": "webhook", "settings": {"url": closed_url()}}))
    acme.seconded()
    ok(acme.admin.post("/agents/helper/keys"))
    Task(acme.agent)
    acme.agent.remember("Likes tea", "bob")
    desk.run("erasure", "bob")
    sealing.seal(acme.id)
    clock.shift(timedelta(minutes=61))
    work()
    assert [each for each in needs if each not in overview(acme)] == []
    assert [each for each in needs if each in overview(acme, "compliance")] == [needs[0], needs[3]]


def test_a_failed_job_says_what_to_do_and_retry_runs_it_although_a_twin_is_queued(
    acme, settings, clock, monkeypatch, mailoutbox
):
    def refuse(backend, messages):
        raise smtplib.SMTPSenderRefused(553, b"No", "memsteward@localhost")

    settings.EMAIL_HOST = "mail.example"
    acme.agent.remember("Lockers are free", scope="team", team="support")
    with monkeypatch.context() as patch:
        patch.setattr(EmailBackend, "send_messages", refuse)
        for _attempt in range(10):
            clock.shift(timedelta(minutes=11))
            work()
    with acme.entered():
        assert sorted(Job.objects.filter(kind="reviews.notify").values_list("status", flat=True)) == [
            "failed",
            "pending",
        ]
    pages = acme.console("admin")
    page = pages.get("/console/jobs?status=failed")
    assert "does not accept our sender address. Have the operator set MEMSTEWARD_EMAIL_FROM" in words(page)
    assert "Email reviewers · Proposals" in words(page)
    assert "Queued to run now" in words(
        form_on(pages, "/console/jobs?status=failed", "Retry").send(pages, follow=True)
    )
    work()
    assert (len(mailoutbox), "has failed" in overview(acme)) == (2, False)


def test_the_import_page_shows_sample_rows_before_the_mapping_is_valid(acme):
    pages = acme.console("admin")
    table = b"wer,was,password\nalice,Likes tea,hunter2-Xy9\nbob,Likes jazz,hunter3-Xy9\n"
    upload = ok(acme.admin.post("/imports", table, headers={"Content-Type": "text/csv"}))
    seen = words(pages.get(reverse("console:import", args=[upload["id"]])))
    assert ("as the file has them" in seen, "alice Likes tea" in seen, "hunter2" in seen) == (
        True,
        True,
        False,
    )


def test_every_example_in_the_api_reference_works(acme):
    memory_id, tried = acme.agent.remember("Likes tea"), []
    for path, route in Api("").get("/schema").json()["paths"].items():
        for method, operation in route.items():
            query = {
                each["name"]: each["example"] for each in operation.get("parameters", ()) if "example" in each
            }
            body = (
                operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("example")
            )
            if query or body:
                ok(acme.agent.request(method.upper(), path.replace("{id}", memory_id), body, **query))
                tried.append(operation["operationId"])
    assert (tried[:2], set(tried)) == (
        ["getMemories", "postMemories"],
        {*reference.QUERIES, *reference.BODIES},
    )
