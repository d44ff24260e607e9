"""A hot path that gains a query, or a list that asks once for each row, fails here."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from memsteward.console.core.navigation import DESTINATIONS
from tests.workflows.state.runs.tasks import Task
from tests.world import ok

API_LISTS = [
    "/memories?scope=team",
    "/reviews",
    "/subjects",
    "/traces",
    "/runs",
    "/sessions",
    "/audit/events",
    "/privacy-requests",
    "/holds",
    "/access-grants",
    "/agents",
    "/jobs",
]


def queries(act):
    with CaptureQueriesContext(connection) as seen:
        assert act().status_code < 300
    return len(seen)


def statements(act):
    """Name each statement by its verb and its tables. BEGIN, COMMIT and savepoints are among them."""
    with CaptureQueriesContext(connection) as seen:
        assert act().status_code < 300
    return [name_of(each["sql"]) for each in seen]


def name_of(sql):
    if "set_config" in sql:
        return "enter the tenant"
    if "AS named_ids" in sql:
        return "load the context"
    changed = re.findall(r'(INSERT) INTO "?\w+?_(\w+)|(UPDATE) "?\w+?_(\w+)"? SET', sql)
    verb = "lock" if "FOR NO KEY UPDATE" in sql else sql.split()[0].lower()
    read = re.findall(r'(?:FROM|JOIN) "\w+?_(\w+)"', sql)
    return ", ".join(" ".join(filter(None, each)).lower() for each in changed) or " ".join([verb, *read])


OPENING = ["select apikey agent", "begin", "enter the tenant"]
RECALL = [*OPENING, "load the context", "insert trace, insert event", "commit"]
WRITING = [
    "load the context",
    "lock owner",
    "load the context",
    "update owner, insert memory, insert version, insert stage, insert event",
]


class TestTheHotPaths:
    @pytest.fixture
    def recall(self, acme):
        def recall(subject="alice"):
            return acme.agent.post("/recall", {"subject": subject, "query": "Which tea?"})

        acme.share("The tea is in the kitchen")
        for kind in ("green", "black", "mint"):
            acme.agent.remember(f"Likes {kind} tea")
        recall()
        return recall

    def test_a_recall(self, recall):
        assert statements(recall) == RECALL

    def test_a_recall_by_an_alias(self, acme, recall):
        ok(
            acme.agent.post(
                "/subjects/aliases", {"subject": "alice", "alias": "alice@example.com", "type": "email"}
            )
        )
        assert statements(lambda: recall("Alice@Example.com")) == RECALL

    def test_a_recall_after_a_write_fetches_what_has_changed(self, acme, recall):
        acme.agent.remember("Likes jasmine tea")
        assert statements(recall) == [*RECALL[:4], "select memory version", *RECALL[4:]]

    @pytest.mark.parametrize("fields", [{}, {"key": "tea"}, {"observed_at": "2020-01-01T00:00:00Z"}])
    def test_a_write(self, acme, recall, fields):
        made = statements(lambda: acme.agent.write("Likes jasmine tea", **fields))
        assert made == [*OPENING, *WRITING, "commit"]

    def test_a_write_with_an_idempotency_key_as_our_client_sends_it(self, acme, recall):
        body, headers = {"subject": "alice", "text": "Likes jasmine tea"}, {"Idempotency-Key": "first"}
        made = statements(lambda: acme.agent.post("/memories", body, headers=headers))
        assert made == [*OPENING, "insert idempotencyrecord", *WRITING, "update idempotencyrecord", "commit"]


def test_no_list_asks_more_for_more_rows(acme, desk):
    staff, pages = acme.hire("everything", roles=["admin", "compliance"]), acme.console("everything")

    def add(number):
        person = f"person-{number}"
        ok(acme.admin.post("/teams/support/members", {"subject": person}))
        acme.share(f"Locker {number} is free")
        acme.agent.remember(f"Desk {number} is free", person, scope="team", team="support")
        ok(acme.agent.delete(f"/memories/{acme.agent.remember('Likes tea', person)}"))
        acme.agent.recall("locker", person)
        Task(acme.agent)
        ok(acme.agent.post("/sessions", {"subject": person}))
        desk.file("access", person)
        ok(staff.post("/holds", {"subject": person, "reason": "A dispute"}))
        ok(staff.post("/access-grants", {"subject": person, "purpose": "support", "reason": "A ticket"}))
        ok(staff.post("/agents", {"slug": f"agent-{number}"}))

    def counts():
        asks = {path: lambda path=path: staff.get(path) for path in API_LISTS} | {
            each.route: lambda each=each: pages.get(reverse(f"console:{each.route}")) for each in DESTINATIONS
        }
        for name in ("/audit/events", "events"):
            asks[name]()  # a first search is recorded, and its repetition is not
        return {name: queries(ask) for name, ask in asks.items()}

    add(0)
    add(1)
    few = counts()
    for number in range(2, 5):
        add(number)
    assert {name: (few[name], count) for name, count in counts().items() if count > few[name]} == {}
