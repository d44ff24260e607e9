"""What is imported from a store is found again, and can be changed, through that store's own interface."""

import json

import pytest
from django.core.management import call_command
from mem0 import MemoryClient
from memsteward_client.langgraph import MemstewardStore

from tests.world import ok

pytestmark = pytest.mark.slow


def import_items(tmp_path, items):
    file = tmp_path / "items.json"
    file.write_text(json.dumps(items))
    call_command("import", file, tenant="acme")


def test_from_langgraph(acme, site, tmp_path):
    namespace, values = (
        ("memories", "alice"),
        {"a/1": {"content": "Likes tea"}, "me": {"name": "Ann", "age": 45}},
    )
    import_items(
        tmp_path, [{"namespace": namespace, "key": key, "value": value} for key, value in values.items()]
    )
    store = MemstewardStore(site, acme.agent.key, source="user_statement")

    assert {item.key: item.value for item in store.search(namespace)} == values
    store.put(namespace, "me", {"name": "Ann", "age": 46})
    assert store.get(namespace, "me").value["age"] == 46


def test_from_mem0(acme, site, tmp_path):
    import_items(
        tmp_path, {"results": [{"id": "1", "memory": "Likes tea", "user_id": "alice", "run_id": "r1"}]}
    )
    ok(acme.admin.patch("/agents/helper", {"sources": ["user_statement", "model_inference"]}))
    mem0 = MemoryClient(api_key=acme.agent.key, host=f"{site}/compat/mem0")

    (memory,) = mem0.get_all(filters={"user_id": "alice", "run_id": "r1"})["results"]
    assert mem0.update(memory["id"], text="Likes coffee")["memory"] == "Likes coffee"
