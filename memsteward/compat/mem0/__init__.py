"""The routes that Mem0's `MemoryClient` calls."""
