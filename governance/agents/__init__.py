"""Agents and their applications."""
