"""Workflow state: the record of an agent's task, its approvals and its tool calls.

Memsteward records and gates. The agent's own engine executes.
"""
