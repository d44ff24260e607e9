"""LangGraph store items, as `Item.dict()` gives them or as rows of its Postgres table."""

import json
from collections.abc import Iterator
from gettext import gettext as _
from typing import Any

from memories import namespaces
from workflows.exchange.imports.files.options import Options
from workflows.exchange.imports.files.rows import Fault, Record, Unreadable

USUAL_SEGMENT = 2  # as in ("memories", user)
_TEXTS = ("text", "content", "memory", "fact", "data")


def recognises(item: dict[str, Any]) -> bool:
    return "key" in item and "value" in item and ("namespace" in item or "prefix" in item)


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    return [cells(item, options.segment or USUAL_SEGMENT)]


def checked(records: Iterator[Record], options: Options) -> Iterator[Record]:
    """Leave out items that name no person in the chosen place, and refuse a file whose order is in doubt."""
    at, stated, seen = (options.segment or USUAL_SEGMENT) - 1, options.segment is not None, set()
    odd = Fault("wrong_namespace", _("Part %d of its namespace names a team or a topic.") % (at + 1))
    for record in records:
        if place := namespaces.place_in(record.cells.get("key"), record.cells.get("subject") or ""):
            seen.add(place[0])
        yield record._replace(fault=odd) if place and namespaces.doubt_about(*place, stated=True) else record
    if doubt := namespaces.doubt_among(seen, at, stated=stated):
        raise Unreadable("ambiguous_namespace", _advice(doubt, at + 1), "segment")


def _advice(doubt: namespaces.Doubt, segment: int) -> str:
    if doubt.better is None:
        return _("Part %d of its namespaces names a team or a topic, and no part names a person.") % segment
    parts = {"chosen": segment, "better": doubt.better + 1}
    if doubt.fault is namespaces.Fault.UNCLEAR:
        return (
            _("Part %(better)d or part %(chosen)d of its namespaces could be the person. Say which is.")
            % parts
        )
    return (
        _("Part %(chosen)d of its namespaces names no person. Choose part %(better)d, which seems to.")
        % parts
    )


def cells(item: dict[str, Any], segment: int = USUAL_SEGMENT) -> dict[str, Any]:
    """The key is the one under which our own LangGraph store finds the item again."""
    namespace = item.get("namespace") or item.get("prefix") or ""
    parts = [str(part) for part in namespace] if isinstance(namespace, list) else str(namespace).split(".")
    return {
        "subject": parts[segment - 1] if 0 < segment <= len(parts) else None,
        "text": _text(item.get("value")),
        "key": namespaces.key_for(parts, segment - 1, str(item.get("key"))),
        "value": item.get("value"),
        "observed_at": item.get("updated_at") or item.get("created_at"),
        "expires_at": item.get("expires_at"),
    }


def _text(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    for name in _TEXTS:
        if isinstance(value.get(name), str) and value[name].strip():
            return value[name]
    match value:
        case {"content": {"content": str(text)}} if text.strip():  # as LangMem's store manager writes it
            return text
    return "\n".join(
        f"{name}: {each if isinstance(each, str) else json.dumps(each, ensure_ascii=False)}"
        for name, each in value.items()
        if each not in (None, "")
    )
