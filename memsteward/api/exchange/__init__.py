"""Imports, connections and webhooks."""
