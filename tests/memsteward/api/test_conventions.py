import pytest
import time_machine
from django.core.management import call_command
from django.db import OperationalError, connections
from django.test import Client
from django.test.utils import CaptureQueriesContext

from governance.vault import keys
from tests.world import at_once, ok, refusal, work

RETRY = {"headers": {"Idempotency-Key": "attempt-1"}}
MEMORY = {"subject": "alice", "text": "Lives in Lisbon"}


@pytest.mark.slow
def test_205_memories_with_one_timestamp_page_to_205_distinct_ones(acme, settings):
    settings.EMBEDDING_MODEL = "none"
    with time_machine.travel("2026-03-03T10:00:00Z", tick=False):
        written = {acme.agent.remember(f"Likes number {number}") for number in range(205)}
        seen, page = [], ok(acme.agent.get("/memories", subject="alice"))
        while True:
            seen += [memory["id"] for memory in page["results"]]
            if not page["next"]:
                break
            ok(acme.agent.delete(f"/memories/{seen[-1]}"))
            page = ok(acme.agent.get(page["next"]))
    assert (len(seen), set(seen)) == (205, written)


def test_time_filters_compare_instants(acme):
    with time_machine.travel("2025-07-25T02:00:00Z"):
        acme.agent.remember("Lives in Lisbon")
        assert len(acme.agent.results("/memories", subject="alice", since="2025-07-25T09:00:00+09:00")) == 1
        assert acme.agent.results("/memories", subject="alice", since="2025-07-25T12:00:00+09:00") == []


def test_a_retried_post_gets_the_same_answer_and_does_nothing(acme):
    replies = at_once(*[lambda: acme.agent.post("/memories", MEMORY, **RETRY)] * 4)
    assert [(reply.status_code, reply.json()) for reply in replies] == [(201, replies[0].json())] * 4
    assert len(acme.events(action="memory.created")) == 1
    assert refusal(acme.agent.post("/memories", MEMORY | {"text": "Other"}, **RETRY)) == (
        409,
        "idempotency_key_reused",
    )
    assert acme.planner.post("/memories", MEMORY | {"text": "Other"}, **RETRY).status_code == 201


@pytest.mark.parametrize("fault", [{"purpose": "unheard-of"}, {"text": "My password is hunter2!x9"}])
def test_the_key_of_a_refused_post_is_free_for_the_corrected_one(acme, fault):
    assert acme.agent.post("/memories", MEMORY | fault, **RETRY).status_code in {400, 422}
    assert [acme.agent.post("/memories", MEMORY, **RETRY).status_code for _attempt in range(2)] == [201, 201]


def test_a_retry_brings_back_nothing_that_was_deleted(acme):
    again, question = {"headers": {"Idempotency-Key": "attempt-2"}}, {"subject": "alice", "query": "Lisbon"}
    memory_id = ok(acme.agent.post("/memories", MEMORY, **RETRY))["memory"]["id"]
    assert ok(acme.agent.post("/recall", question, **again)) == ok(
        acme.agent.post("/recall", question, **again)
    )
    ok(acme.agent.delete(f"/memories/{memory_id}"))

    assert ok(acme.agent.post("/memories", MEMORY, **RETRY))["memory"] == {"id": memory_id}
    assert ok(acme.agent.post("/recall", question, **again))["results"] == acme.agent.recalled("Lisbon") == []


def test_a_retry_gets_the_same_link_for_a_day(acme, clock):
    def link():
        return ok(acme.agent.post("/portal-links", {"subject": "alice"}, **RETRY))["url"]

    first = link()
    assert link() == first
    clock.shift(86_401)
    work()
    assert link() != first


@pytest.mark.slow
def test_the_schema_is_valid_and_its_docs_load_nothing_from_outside(database, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert {"/api/v1/memories", "/api/v1/recall", "/api/v1/reviews/{id}/approve"} <= set(
        Client().get("/api/v1/schema").json()["paths"]
    )
    docs = Client().get("/api/v1/docs")
    assert "/static/drf_spectacular_sidecar/" in docs.text
    assert "https://" not in docs.text


@pytest.mark.parametrize("path", ["/memories?subject=alice", "/reviews", "/subjects", "/audit/events"])
def test_a_list_costs_the_same_number_of_queries_however_long_it_is(acme, path):
    api = acme.agent if "memories" in path else acme.admin

    def cost(rows):
        for number in rows:
            acme.agent.remember(f"Likes tea {number}")
            acme.agent.remember(f"Tea round {number}", f"person-{number}", scope="team", team="support")
        ok(api.get(path))
        with CaptureQueriesContext(connections["default"]) as queries:
            ok(api.get(path))
        return len(queries)

    assert cost([0, 1]) == cost(range(2, 8))


def test_without_the_vault_nothing_is_answered(acme):
    def down(*args):
        raise OperationalError

    keys.cipher.cache_clear()
    with connections["vault"].execute_wrapper(down):
        assert refusal(acme.agent.write("Lives in Lisbon")) == (503, "unavailable")
        assert Client().get("/readyz").status_code == 503
    assert Client().get("/readyz").status_code == 200
