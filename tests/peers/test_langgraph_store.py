import asyncio
from datetime import timedelta

import pytest
from langgraph.store.base import InvalidNamespaceError
from langgraph.store.memory import InMemoryStore
from memsteward_client import Rejected
from memsteward_client.langgraph import MemstewardStore

from tests.world import SECRET, ok, work

pytestmark = pytest.mark.slow

ALICE = ("memories", "alice")


@pytest.fixture
def store(acme, site):
    with MemstewardStore(site, acme.agent.key) as made:
        yield made


def test_the_snippet(snippet, capsys):
    exec(snippet("langgraph_graph.py"), {})
    assert capsys.readouterr().out == "Lives in Lisbon\n"


def test_it_answers_as_langgraphs_own_store_does(store):
    reference = InMemoryStore()
    puts = [
        *(
            ((*ALICE, "orders"), str(size), {"size": size, "box": {"colour": "red"}})
            for size in (2, 9, 10, 100)
        ),
        ((*ALICE, "orders", "a/b%"), "x/y ", {"text": " Plays chess\n", "size": 1}),
        ((*ALICE, "orders", "a/b%"), "x/y", {"size": 0}),
        ((*ALICE, "order"), "1", {"content": "Likes tea"}),
        ((*ALICE, "order"), "1", {"content": "likes tea."}),
        ((*ALICE, "order"), "empty", {}),
        ((*ALICE, "order"), "7f3c9a52-1d4e-4b8a-9c60-e2a5f7b1d043", {"data": "Speaks Dutch"}),
        (("memories", "alice2"), "1", {"text": "Owns a kayak"}),
        (("profiles", "alice"), "1", {"name": "Ann", "tags": ["a", None]}),
    ]
    for each in (store, reference):
        for put in puts:
            each.put(*put)
        each.delete((*ALICE, "orders"), "9")
        each.delete((*ALICE, "orders"), "never there")

    def seen(items):
        return sorted((item.namespace, item.key, sorted(item.value.items())) for item in items if item)

    questions = [
        lambda each: seen(each.get(*put[:2]) for put in puts),
        lambda each: seen(each.search(ALICE)),
        lambda each: seen(each.search((*ALICE, "order"))),
        lambda each: seen(each.search((*ALICE, "orders"), filter={"size": {"$gte": 10, "$lt": 100}})),
        lambda each: seen(
            each.search((*ALICE, "orders"), filter={"box": {"colour": "red"}, "size": {"$ne": 2}})
        ),
        lambda each: seen(
            item for offset in (0, 3, 6) for item in each.search(ALICE, limit=3, offset=offset)
        ),
        lambda each: each.list_namespaces(prefix=ALICE),
        lambda each: each.list_namespaces(prefix=ALICE, max_depth=3, offset=1),
        lambda each: each.list_namespaces(prefix=("*", "alice"), suffix=("a/b%",)),
    ]
    for question in questions:
        assert question(store) == question(reference) != []


def test_items_are_governed_memories(acme, site, store, clock):
    store.put(ALICE, "age", {"content": "Is 45 years old", "kind": "Memory"})
    store.put(ALICE, "trip", {"text": "Is planning a trip to Japan"}, ttl=1)
    store.put(ALICE, "health", {"text": "Has asthma"})
    store.put(("memories", "bob"), "age", {"content": "Is 30 years old"})
    with pytest.raises(Rejected, match="secret"):
        store.put(ALICE, "key", {"text": "Uses the API", "deep": {"key": SECRET}})

    (found,) = asyncio.run(store.asearch(ALICE, query="How old?", filter={"kind": "Memory"}))
    assert (found.namespace, found.key, found.score > 0) == (ALICE, "age", True)
    assert store.get(ALICE, "health") is None, "it waits for consent"
    store.delete(ALICE, "health")
    assert acme.agent.results("/memories", subject="alice", status="pending_consent") == []

    (memory,) = acme.agent.results("/memories/keyed", subject="alice", key="langgraph/memories/~/age")
    ok(
        acme.agent.patch(
            f"/memories/{memory['id']}", {"text": "Is 46 years old", "source": {"type": "user_setting"}}
        )
    )
    assert store.get(ALICE, "age").value == {"content": "Is 46 years old", "kind": "Memory"}
    refusals = []
    MemstewardStore(site, acme.agent.key, on_refusal=refusals.append).put(ALICE, "age", found.value)
    assert [refusal.code for refusal in refusals] == ["outdated"]

    clock.shift(timedelta(seconds=40))
    assert store.get(ALICE, "trip", refresh_ttl=True)
    clock.shift(timedelta(seconds=21))
    assert store.get(ALICE, "trip") is None


def test_a_namespace_names_one_person_or_the_store_does(acme, site, store):
    for call in (
        lambda: store.search(("memories",)),
        store.list_namespaces,
        lambda: store.search(("memories", "*")),
    ):
        with pytest.raises(InvalidNamespaceError, match="one person"):
            call()

    MemstewardStore(site, acme.agent.key, subject="bob").put(("notes",), "1", {"text": "Likes tea"})
    assert MemstewardStore(site, acme.key(subject="bob").key, subject_segment=None).list_namespaces() == [
        ("notes",)
    ]
    MemstewardStore(site, acme.agent.key, subject_segment=0).put(
        ("bob", "notes"), "1", {"text": "Plays chess"}
    )
    assert len(acme.agent.results("/memories", subject="bob")) == 2


def test_a_wrong_order_is_refused_and_earlier_items_are_found_again_once_refiled(acme, site, store):
    for namespace, fix in [
        (("dora", "memories"), "subject_segment=0"),
        (("dora", "smalltalk"), "subject_segment=0"),
        (("team", "platform"), "scope “team”"),
    ]:
        with pytest.raises(InvalidNamespaceError, match=fix):
            store.put(namespace, "1", {"text": "Likes tea"})
    assert {each["subject"] for each in acme.agent.results("/subjects")} <= {"alice", "ada"}

    value = {"text": "Likes tea"}
    acme.agent.remember(
        "Likes tea", "memories", key="langgraph/dora/~/1", value=value, source="model_inference"
    )
    assert store.get(("dora", "memories"), "1").value == value
    ok(acme.compliance.post("/refilings", {"subject": "memories", "subject_segment": 0}))
    work()

    right = MemstewardStore(site, acme.agent.key, subject_segment=0)
    assert right.get(("dora", "memories"), "1").value == value
    asyncio.run(right.aput(("dora", "memories"), "1", {"text": "Likes coffee"}))
    assert [each["text"] for each in acme.agent.results("/memories", subject="dora")] == ["Likes coffee"]
