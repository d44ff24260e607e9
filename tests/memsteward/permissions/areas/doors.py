"""Memories by key, and threads. tests/memsteward/compat/ has the roles for Mem0's routes and MCP."""

from memsteward.compat.mem0.urls import urlpatterns
from tests.memsteward.permissions.table import AGENTS, ALICE, BOBS_KEY, Row
from tests.world import ok

THREAD = "subject=alice&thread=t1"
POSITION = ALICE | {"thread": "t1", "namespace": "/", "checkpoint": "1"}
CHECKPOINT = POSITION | {"data": "AA=="}
PRUNING = ALICE | {"thread": "t1", "checkpoints": [{"namespace": "/", "checkpoint": "1"}]}

API = {
    "GET keyed": Row(AGENTS, query="subject=alice&key=tea", hidden=BOBS_KEY),
    "DELETE keyed": Row(AGENTS, query="subject=alice&key=tea", hidden=BOBS_KEY),
    "GET recallable": Row(AGENTS, query="subject=alice", hidden=BOBS_KEY),
    "GET threads": Row(AGENTS, query="subject=alice", hidden=BOBS_KEY),
    "DELETE threads": Row(AGENTS, 204, query=THREAD, hidden=BOBS_KEY),
    "GET thread_checkpoints": Row(AGENTS, query=THREAD, hidden=BOBS_KEY),
    "PUT thread_checkpoints": Row(AGENTS, 204, body=CHECKPOINT, hidden=BOBS_KEY),
    "DELETE thread_checkpoints": Row(AGENTS, 204, query="subject=alice&run=r1", hidden=BOBS_KEY),
    "POST copy_thread": Row(AGENTS, 204, body=ALICE | {"thread": "t1", "target": "t2"}, hidden=BOBS_KEY),
    "POST prune_thread": Row(AGENTS, 204, body=PRUNING, hidden=BOBS_KEY),
    "PUT thread_writes": Row(AGENTS, 409, body=POSITION | {"thread": "none", "writes": []}, hidden=BOBS_KEY),
}
TESTED_ELSEWHERE = {"mcp", *(f"mem0:{route.name}" for route in urlpatterns)}


def scene(acme, settings):
    acme.agent.remember("Likes tea", key="tea")
    ok(acme.agent.request("PUT", "/threads/checkpoints", CHECKPOINT))
    return {}
