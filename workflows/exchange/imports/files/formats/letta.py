"""Letta: the memory blocks of an agent file, archival passages, and its folder of Markdown."""

from pathlib import PurePosixPath
from typing import Any

from workflows.exchange.imports.files import columns
from workflows.exchange.imports.files.formats import pasted
from workflows.exchange.imports.files.options import Options

_THE_AGENTS_OWN = {"persona", "skills", "loaded_skills", "readme"}


def recognises(item: dict[str, Any]) -> bool:
    is_passage = "text" in item and (str(item.get("id")).startswith("passage-") or "embedding_config" in item)
    return is_passage or (
        _is_block(item) and not item.keys().isdisjoint({"limit", "read_only", "is_template"})
    )


def is_about_the_person(path: PurePosixPath) -> bool:
    return _THE_AGENTS_OWN.isdisjoint(part.lower() for part in path.with_suffix("").parts)


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    shared = {
        "subject": columns.person_in(item),
        "observed_at": item.get("updated_at") or item.get("created_at"),
        "deleted": item.get("is_deleted"),
    }
    if not _is_block(item):
        reference = f"letta:{item['id']}" if item.get("id") else None
        return [shared | {"text": item.get("text"), "tags": item.get("tags"), "source_ref": reference}]
    label = str(item["label"])
    if label.lower().partition("/")[0] in _THE_AGENTS_OWN or label.lower().endswith("persona"):
        return []
    # A block is a page of notes. Each line is screened, corrected and forgotten on its own.
    lines = pasted.records(str(item["value"] or "").splitlines())
    return [shared | {"text": line.cells["text"], "tags": [label]} for line in lines]


def _is_block(item: dict[str, Any]) -> bool:
    return "label" in item and "value" in item
