"""A hot path that gains a query, or a list that asks once for each row, fails here."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from memsteward.console.core.frame import DESTINATIONS
from tests.workflows.state.runs.tasks import Task
from tests.world import ok

API_LISTS = [
    "/memories?scope=team",
    "/reviews",
    "/subjects",
    "/traces",
    "/runs",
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


def test_the_hot_paths(acme):
    def recall():
        return acme.agent.post("/recall", {"subject": "alice", "query": "Which tea?"})

    acme.share("The tea is in the kitchen")
    for kind in ("green", "black", "mint"):
        acme.agent.remember(f"Likes {kind} tea")
    recall()
    counts = {
        "warm recall": queries(recall),
        "write": queries(lambda: acme.agent.write("Likes jasmine tea")),
        "recall after a write": queries(recall),
    }
    # BEGIN, COMMIT and savepoints are among them.
    assert counts == {"warm recall": 14, "write": 23, "recall after a write": 16}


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
