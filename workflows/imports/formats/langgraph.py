"""LangGraph store items, as `Item.dict()` gives them or as rows of its Postgres table."""

import json
from gettext import gettext as _
from typing import Any

from workflows.imports.options import Options
from workflows.imports.rows import Unreadable

USUAL_SEGMENT = 2  # as in ("memories", user)
_TEXTS = ("text", "content", "memory", "fact", "data")
_NO_ONE = {"memories", "memory", "preferences", "profile", "profiles", "facts", "user", "users", "notes"}


def recognises(item: dict[str, Any]) -> bool:
    return "key" in item and "value" in item and ("namespace" in item or "prefix" in item)


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    converted = cells(item, options.segment or USUAL_SEGMENT)
    # ("alice", "memories") is common too, and read the usual way it would make one person of everyone.
    if options.segment is None and str(converted["subject"]).lower() in _NO_ONE:
        message = _(
            "The second part of its namespaces names no person. Say which part does, counting from 1."
        )
        raise Unreadable("ambiguous_namespace", message, "segment")
    return [converted]


def cells(item: dict[str, Any], segment: int = USUAL_SEGMENT) -> dict[str, Any]:
    """The key is the one under which our own LangGraph store finds the item again."""
    namespace = item.get("namespace") or item.get("prefix") or ""
    parts = [str(part) for part in namespace] if isinstance(namespace, list) else str(namespace).split(".")
    path = ["~" if position == segment else _escaped(part) for position, part in enumerate(parts, 1)]
    return {
        "subject": parts[segment - 1] if 0 < segment <= len(parts) else None,
        "text": _text(item.get("value")),
        "key": "/".join(["langgraph", *path, _escaped(str(item.get("key")))]),
        "value": item.get("value"),
        "observed_at": item.get("updated_at") or item.get("created_at"),
        "expires_at": item.get("expires_at"),
    }


def _escaped(part: str) -> str:
    return part.replace("%", "%25").replace("/", "%2F")


def _text(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    for name in _TEXTS:
        if isinstance(value.get(name), str) and value[name].strip():
            return value[name]
    return "\n".join(
        f"{name}: {each if isinstance(each, str) else json.dumps(each, ensure_ascii=False)}"
        for name, each in value.items()
    )
