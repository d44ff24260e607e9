"""Measurements that the docs quote. Run them with scripts/benchmark."""
