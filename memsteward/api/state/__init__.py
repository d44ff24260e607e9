"""Sessions, runs, approvals, tool calls and context."""
