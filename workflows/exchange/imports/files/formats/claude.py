"""The `memories.json` of a Claude account's export: a page of notes, and one more for each project."""

from typing import Any

from workflows.exchange.imports.files import columns
from workflows.exchange.imports.files.formats import pasted
from workflows.exchange.imports.files.options import Options


def recognises(item: dict[str, Any]) -> bool:
    return "conversations_memory" in item or "project_memories" in item


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    shared = {"subject": columns.person_in(item), "account_uuid": item.get("account_uuid")}
    pages = {"conversations_memory": [], "project_memories": ["project"]}
    return [
        shared | {"text": text, "tags": tags}
        for name, tags in pages.items()
        for text in _notes(item.get(name))
    ]


def _notes(pages: Any) -> list[Any]:
    """What is not text is passed on, to be refused as such."""
    if isinstance(pages, dict):
        pages = list(pages.values())
    notes: list[Any] = []
    for page in filter(None, pages if isinstance(pages, list) else [pages]):
        notes += (
            [each.cells["text"] for each in pasted.records(page.splitlines())]
            if isinstance(page, str)
            else [page]
        )
    return notes
