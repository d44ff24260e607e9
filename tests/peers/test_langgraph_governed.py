"""The store, on memories that it did not write and on shared ones."""

import asyncio
from uuid import uuid4

import pytest
from langchain_core.tools import StructuredTool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import InvalidNamespaceError
from memsteward_client import Rejected
from memsteward_client.calls import memories
from memsteward_client.langgraph import MemstewardStore

from tests.world import ok, work

pytestmark = pytest.mark.slow

ALICE, BOB = ("memories", "alice"), ("memories", "bob")
SHARED = {("teams",): "team", ("ours",): "team:support", ("app",): "application", ("handbook",): "tenant"}


@pytest.fixture
def store(acme, site):
    with MemstewardStore(site, acme.agent.key) as made:
        yield made


def as_a_tool(call, *arguments):
    return StructuredTool.from_function(lambda: call(*arguments), name="memory", description="Memory").invoke(
        {}
    )


def texts(items):
    return [item.value["text"] for item in items]


def test_a_search_finds_all_that_the_agent_may_recall_for_that_person(acme, store, monkeypatch):
    store.put(ALICE, "own", {"text": "Drinks tea at breakfast", "cups": 2})
    store.put(("notes", "alice"), "1", {"text": "Buys tea in bulk"})
    turns = [{"role": "user", "content": "I prefer green tea to coffee."}]
    ok(acme.agent.post("/extractions", {"subject": "alice", "turns": turns}))
    work()
    acme.agent.remember("Takes milk in tea", key="milk", value={"cups": 1})
    acme.agent.remember("Dislikes tea", "bob")
    acme.agent.remember("Pays for tea by invoice", purpose="billing")
    ok(acme.agent.post(f"/memories/{acme.agent.remember('Grows tea')}/pause"))
    acme.agent.remember("Tea is free for visitors", scope="tenant")
    acme.share("Finance orders the tea", team="finance")
    acme.share("Support has a tea break at four")
    wider = ["The app lists every tea by origin", "The company buys fair trade tea"]
    acme.share(wider[0], "application")
    acme.share(wider[1], "tenant")

    private = ["Drinks tea at breakfast", "Takes milk in tea", "I prefer green tea to coffee."]
    everything = [*private, *wider[::-1], "Support has a tea break at four"]
    found = store.search(ALICE, query="tea")
    assert sorted(texts(found)) == sorted(everything)
    assert [store.get(hit.namespace, hit.key).value for hit in found] == [hit.value for hit in found]
    assert sorted(texts(asyncio.run(store.asearch(BOB, query="tea")))) == ["Dislikes tea", *wider]
    monkeypatch.setattr(memories, "PAGE", 2)
    assert texts(store.search(ALICE)) == everything
    assert texts(store.search(ALICE, offset=1, limit=3)) == everything[1:4]
    (milk,) = store.search(ALICE, query="tea", filter={"cups": 1})
    assert [milk.value["data"], milk.value.get("memory"), milk.value["content"]["content"]] == [
        private[1]
    ] * 3


def test_a_programs_own_collections_hold_only_its_items(acme, site, store):
    acme.agent.remember("Likes tea")
    for namespace in (("todo", "alice"), (*ALICE, "orders")):
        store.put(namespace, "1", {"item": "tea"})
        assert [item.key for item in store.search(namespace)] == ["1"]
    assert [item.key for item in store.search((*ALICE, "orders"), query="tea")] == ["1"]
    assert len(store.search(("todo", "alice"), query="tea")) == 2

    person_first = MemstewardStore(site, acme.agent.key, subject_segment=0)
    assert texts(person_first.search(("alice", "memories"))) == ["Likes tea"]
    chosen = MemstewardStore(site, acme.agent.key, recall_in=lambda namespace: namespace[-1] == "orders")
    assert [len(chosen.search(each, query="tea")) for each in (("todo", "alice"), (*ALICE, "orders"))] == [
        1,
        2,
    ]


def test_a_private_hit_is_corrected_and_deleted_in_place_and_only_for_its_person(acme, store):
    guess = acme.agent.remember("Lives in Lisbon", source="model_inference")
    stated = acme.agent.remember("Plays chess")
    assert store.get(BOB, guess) is None
    store.delete(BOB, guess)
    store.put(BOB, guess, {"text": "Owns a kayak"})

    value = store.get(ALICE, guess).value
    store.put(ALICE, guess, value)
    store.put(ALICE, guess, value | {"content": {"content": "Lives in Porto"}})
    versions = acme.agent.results(f"/memories/{guess}/versions")
    assert [each["text"] for each in versions] == ["Lives in Lisbon", "Lives in Porto"]
    with pytest.raises(Rejected) as refusal:
        store.put(ALICE, stated, {"content": "Plays go"})
    assert refusal.value.code == "outdated"

    as_a_tool(store.delete, ALICE, guess)
    assert (texts(store.search(ALICE)), texts(store.search(BOB))) == (["Plays chess"], ["Owns a kayak"])


def test_a_shared_hit_changes_only_through_review_and_never_from_a_private_namespace(acme, site, store):
    rule = acme.share("Refunds take five days")
    assert store.get(BOB, rule) is None, "he is not in the team"
    with pytest.raises(Rejected, match="only staff"):
        as_a_tool(store.delete, ALICE, rule)
    with pytest.raises(Rejected, match="cannot be changed from here"):
        store.put(ALICE, rule, {"text": "Refunds take five days, and Alice is away on Fridays"})
    assert acme.admin.results("/reviews") == []
    with MemstewardStore(site, acme.agent.key, subject="alice", shared=SHARED) as teams:
        teams.put(("ours",), rule, {"text": "Refunds take three days"})
    assert texts(store.search(ALICE)) == ["Refunds take five days"]
    ok(acme.admin.decide(acme.admin.review_of(rule)))
    assert [(item.key, item.value["text"]) for item in store.search(ALICE)] == [
        (rule, "Refunds take three days")
    ]


@pytest.mark.parametrize(
    ("namespace", "scope"),
    [
        (("teams", "support"), "team"),
        (("ours",), "team"),
        (("app",), "application"),
        (("handbook",), "tenant"),
    ],
)
def test_a_namespace_maps_to_a_shared_scope_through_review(acme, site, store, namespace, scope):
    ok(acme.admin.post("/teams/finance/members", {"subject": "alice"}))
    acme.share("Refunds are booked on Fridays", team="finance")
    acme.agent.remember("Asked about refunds")
    alices = MemstewardStore(site, acme.agent.key, subject="alice", shared=SHARED)
    value = {"text": "Refunds take five days", "days": 5}
    alices.put(namespace, "refunds", value)
    assert (alices.get(namespace, "refunds"), alices.search(namespace)) == (None, [])
    (review,) = acme.admin.results("/reviews")
    ok(acme.admin.decide(review))

    assert alices.get(namespace, "refunds").value == value
    assert alices.list_namespaces(prefix=namespace) == [namespace]
    acme.share("Refunds need a receipt", scope)
    assert sorted(texts(alices.search(namespace, query="refunds"))) == [
        "Refunds need a receipt",
        value["text"],
    ]
    assert [hit.value["scope"] for hit in store.search(ALICE, query="refunds", filter={"days": 5})] == [scope]
    with pytest.raises(Rejected, match="only staff"):
        alices.delete(namespace, "refunds")


def test_a_shared_namespace_is_read_for_the_runs_person(acme, site):
    acme.share("Refunds take five days")
    store = MemstewardStore(site, acme.agent.key, shared=SHARED)

    def read(state):
        return {"messages": texts(store.search(("teams", "support")))}

    graph = StateGraph(MessagesState).add_node(read).add_edge(START, "read").compile()
    answers = [graph.invoke({}, {"configurable": {"user_id": each}})["messages"] for each in ("alice", "bob")]
    assert [len(each) for each in answers] == [1, 0]

    bound = MemstewardStore(site, acme.key(subject="alice").key, shared=SHARED)
    for call, cause in [
        (lambda: store.put(("handbook",), "1", {"text": "Closed on Sundays"}), "whom the agent works for"),
        (lambda: bound.search(("teams",)), "one team"),
        (lambda: bound.search(("teams", "nobody")), "No team has"),
    ]:
        with pytest.raises(InvalidNamespaceError, match=cause):
            call()
    with pytest.raises(ValueError, match="'application' or 'tenant'"):
        MemstewardStore(site, acme.agent.key, shared={("all",): "everyone"})


def test_a_key_that_only_writes_can_still_put_under_an_id(acme, site):
    acme.seconded(acme.admin.patch("/agents/planner", {"permissions": ["memories:write"]}))
    MemstewardStore(site, acme.planner.key).put(ALICE, str(uuid4()), {"text": "Likes tea"})
    assert [each["text"] for each in acme.agent.results("/memories", subject="alice")] == ["Likes tea"]


def test_a_program_that_deletes_its_hits_deletes_only_its_own_items(acme, store):
    theirs = acme.agent.remember("Buys green tea at the market")
    acme.share("Tea is served at four")
    for namespace in (ALICE, ("todo", "alice")):
        store.put(namespace, "1", {"text": "Buy tea"})
        for hit in store.search(namespace, query="tea"):
            store.delete(hit.namespace, hit.key)
    with pytest.raises(Rejected, match="not written here"):
        as_a_tool(store.delete, ("todo", "alice"), theirs)
    assert sorted(texts(store.search(ALICE))) == ["Buys green tea at the market", "Tea is served at four"]


def test_a_late_write_neither_brings_a_memory_back_nor_claims_to_have_deleted_it(acme, store):
    memory_id = acme.agent.remember("Collects old stamps from Peru")
    (hit,) = store.search(ALICE)
    ok(acme.agent.delete(f"/memories/{memory_id}"))
    for late in ((store.put, ALICE, hit.key, hit.value), (store.delete, ALICE, hit.key)):
        with pytest.raises(Rejected, match="deleted or paused"):
            as_a_tool(*late)
    assert acme.agent.recalled("stamps") == []


def test_a_put_keeps_the_fields_that_the_hit_could_not_show(acme, store):
    value = {"kind": "order", "content": "kettle x2", "n": 2}
    memory_id = acme.agent.remember("Ordered two kettles", source="model_inference", value=value)
    store.put(ALICE, memory_id, store.get(ALICE, memory_id).value | {"n": 3})
    assert ok(acme.agent.get(f"/memories/{memory_id}"))["value"] == value | {"n": 3}
