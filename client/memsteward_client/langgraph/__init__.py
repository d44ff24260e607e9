"""A store, a checkpoint saver and memory nodes for LangGraph. Install `memsteward-client[langgraph]`."""

from memsteward_client.langgraph.nodes import MemoryState, MemstewardNodes, with_memories
from memsteward_client.langgraph.saver import MemstewardSaver
from memsteward_client.langgraph.store import MemstewardStore

__all__ = ["MemoryState", "MemstewardNodes", "MemstewardSaver", "MemstewardStore", "with_memories"]
