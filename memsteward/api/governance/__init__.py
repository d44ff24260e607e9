"""Agents, keys, staff, teams, policy and jobs."""
