"""Zep: facts, which are the edges of a person's graph."""

from typing import Any

from workflows.exchange.imports.files import columns
from workflows.exchange.imports.files.options import Options


def recognises(item: dict[str, Any]) -> bool:
    return "fact" in item and not item.keys().isdisjoint({"uuid", "uuid_"})


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    identifier = item.get("uuid") or item.get("uuid_")
    return [
        {
            "subject": columns.person_in(item),
            "text": item.get("fact"),
            "observed_at": item.get("valid_at") or item.get("created_at"),
            "expires_at": item.get("invalid_at") or item.get("expired_at"),
            "source_ref": f"zep:{identifier}" if identifier else None,
            "user_uuid": item.get("user_uuid"),  # Zep's own id for the person, so it is used only if chosen
        }
    ]
