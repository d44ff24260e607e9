"""Mem0: what `get_all` returns, from the platform or the library."""

from typing import Any

from workflows.exchange.imports.files import columns
from workflows.exchange.imports.files.options import Options

_SCOPES = ("agent_id", "app_id", "run_id")


def recognises(item: dict[str, Any]) -> bool:
    return "memory" in item and "id" in item and not item.keys().isdisjoint({"hash", "user_id", *_SCOPES})


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    return [cells(item)]


def cells(item: dict[str, Any]) -> dict[str, Any]:
    categories = item.get("categories")
    return {
        "subject": item.get("user_id") or item.get("userId") or columns.person_in(item),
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
        "deleted": item.get("deleted_at"),
    }
