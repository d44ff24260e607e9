"""The `memory.jsonl` of MCP's reference server: entities with their observations, and relations."""

import re
from typing import Any

from workflows.exchange.imports.files.options import Options

_THE_PERSON = {"default_user", "user"}  # as its suggested prompt calls them


def recognises(item: dict[str, Any]) -> bool:
    return (item.get("type"), "observations" in item, "relationType" in item) in (
        ("entity", True, False),
        ("relation", False, True),
    )


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    """An observation keeps its entity's name, since the entity may be a colleague or a company."""
    if item.get("type") == "relation":
        parts = [item.get(name) for name in ("from", "relationType", "to")]
        return [{"text": " ".join(map(_spelt_out, parts)) if all(parts) else None}]
    name, observations = item.get("name") or "", item.get("observations")
    if not isinstance(observations, list):
        return [{"text": None}]
    lead = "" if str(name).casefold() in {"", *_THE_PERSON} else f"{_spelt_out(name)}: "
    return [
        {"text": lead + each if isinstance(each, str) and each.strip() else None} for each in observations
    ]


def _spelt_out(name: Any) -> str:
    return "User" if str(name).casefold() in _THE_PERSON else re.sub(r"(?<=\w)_(?=\w)", " ", str(name))
