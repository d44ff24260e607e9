"""See `audit.inserting`."""

from audit.inserting import insert, store

__all__ = ["insert", "store"]
