"""The event log: who did what, when, under which policy. It holds ids and codes, never content."""
