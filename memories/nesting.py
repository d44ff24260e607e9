"""How deeply JSON is nested. Nothing here recurses, so it is safe to call on data of any depth."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

MAX_DEPTH = 32  # of a request's body, and of an imported item


def is_too_deep(data: Any, limit: int = MAX_DEPTH) -> bool:
    """Return whether more than `limit` objects and lists lie within each other."""
    beyond: list[Any] = next(islice(levels(data), limit, None), [])
    return any(isinstance(node, dict | list) for node in beyond)


def levels(data: Any) -> Iterator[list[Any]]:
    """Yield the data itself, then the names and values directly in it, then those in them, and so on."""
    level = [data]
    while level:
        yield level
        containers = (node for node in level if isinstance(node, dict | list))
        level = [
            child
            for node in containers
            for child in ([*node, *node.values()] if isinstance(node, dict) else node)
        ]
