"""Mem0: what `get_all` returns, from the platform or the library."""

import re
from typing import Any

from workflows.exchange.imports.files import columns
from workflows.exchange.imports.files.options import Options

_SCOPES = ("agent_id", "app_id", "run_id")


def recognises(item: dict[str, Any]) -> bool:
    return (
        "memory" in item
        and "id" in item
        and not _snake_case(item).keys().isdisjoint({"hash", "user_id", *_SCOPES})
    )


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    return [cells(item)]


def cells(item: dict[str, Any]) -> dict[str, Any]:
    categories = item.get("categories")
    item = _snake_case(item)
    item = item | {"run_id": item.get("run_id") or item.get("session_id")}  # the platform's name for it
    return {
        "subject": item.get("user_id") or columns.person_in(item),
        "text": item.get("memory"),
        # These tags are what Mem0's own client filters by here.
        "tags": [
            *(categories if isinstance(categories, list) else [categories]),
            *(f"{name}:{item[name]}" for name in _SCOPES if item.get(name)),
        ],
        "metadata": item.get("metadata"),
        "observed_at": item.get("updated_at") or item.get("created_at"),
        "expires_at": item.get("expiration_date"),
        "source_ref": f"mem0:{item['id']}" if item.get("id") else None,
        # The platform goes on listing a memory that a newer one has replaced.
        "deleted": item.get("deleted_at") or bool(item.get("replaced_by")) or None,
    }


def _snake_case(item: dict[str, Any]) -> dict[str, Any]:
    """The TypeScript client gives `replacedBy` for `replaced_by`."""
    renamed = {re.sub("(?<=[a-z])([A-Z])", r"_\1", name).lower(): value for name, value in item.items()}
    return renamed | {name: value for name, value in item.items() if value is not None}
