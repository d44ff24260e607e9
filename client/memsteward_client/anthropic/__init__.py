"""Anthropic's memory tool, with its files as governed memories. Install `memsteward-client[anthropic]`."""

from memsteward_client.anthropic.tool import AsyncMemstewardMemoryTool, MemstewardMemoryTool

__all__ = ["AsyncMemstewardMemoryTool", "MemstewardMemoryTool"]
