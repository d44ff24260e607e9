"""Tenants, people, staff, agents, purposes, the vault, and the review and job rows."""
