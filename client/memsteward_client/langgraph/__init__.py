"""A store and a checkpoint saver for LangGraph. Install `memsteward-client[langgraph]`."""

from memsteward_client.langgraph.saver import MemstewardSaver
from memsteward_client.langgraph.store import MemstewardStore

__all__ = ["MemstewardSaver", "MemstewardStore"]
