"""A store's item as a memory, and back.

The item's place is the memory's key, as in `langgraph/memories/~/42`, where `~` stands for the person. Its
dict is the memory's value, and the memory's text is what the person reads and recall searches.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote

from langgraph.store.base import InvalidNamespaceError, Item, SearchItem

from memsteward_client.types import Memory

TEXT_FIELDS = ("text", "content", "memory", "fact", "data")
_OPERATORS = ("$eq", "$ne", "$gt", "$gte", "$lt", "$lte")


@dataclass(frozen=True)
class Shelf:
    """A namespace, or the start of several, as one person's keys."""

    subject: str | None
    prefix: str
    segment: int | None  # which part of a namespace names the person

    def key(self, item_key: str) -> str:
        # The API trims the end of a key, which would make two items one.
        trimmed = item_key.rstrip()
        return self.prefix + _escaped(trimmed) + quote(item_key[len(trimmed) :])

    def item(self, memory: Memory) -> Item:
        _mark, *namespace, key = map(unquote, (memory.key or "").split("/"))
        if self.segment is not None and self.subject is not None and len(namespace) > self.segment:
            namespace[self.segment] = self.subject
        times = {"created_at": memory.created_at, "updated_at": memory.updated_at}
        return Item(namespace=tuple(namespace), key=key, value=value_of(memory), **times)

    def hit(self, memory: Memory, score: float | None = None) -> SearchItem:
        item = self.item(memory)
        return SearchItem(item.namespace, item.key, item.value, item.created_at, item.updated_at, score)


def shelf_for(namespace: Sequence[str], subject: str | None, segment: int | None) -> Shelf:
    labels = [_escaped(label) for label in namespace]
    if segment is not None:
        if len(namespace) <= segment or namespace[segment] == "*":
            raise InvalidNamespaceError(
                f"namespace[{segment}] has to name one person, as in ('memories', user_id). "
                "MemstewardStore's subject_segment and subject change that."
            )
        subject, labels[segment] = namespace[segment], "~"
    return Shelf(subject, "/".join(["langgraph", *labels, ""]), segment)


def _escaped(label: str) -> str:
    return label.replace("%", "%25").replace("/", "%2F")


def text_field(value: Mapping[str, Any]) -> str | None:
    return next(
        (name for name in TEXT_FIELDS if isinstance(value.get(name), str) and value[name].strip()), None
    )


def text_of(value: Mapping[str, Any]) -> str:
    if name := text_field(value):
        return str(value[name]).strip()
    lines = (
        f"{name}: {part if isinstance(part, str) else json.dumps(part, ensure_ascii=False)}"
        for name, part in sorted(value.items())
    )
    return "\n".join(lines).strip() or "{}"


def value_of(memory: Memory) -> dict[str, Any]:
    """If someone has corrected the text since, it is the text that counts."""
    value = memory.value if isinstance(memory.value, dict) else {}
    if name := text_field(value):
        return value if memory.text == text_of(value) else value | {name: memory.text}
    # An import lists the fields in its file's order.
    if sorted((memory.text or "").split()) == sorted(text_of(value).split()):
        return value
    return {(memory.metadata or {}).get("text_field", "text"): memory.text}


def conditions(filter: Mapping[str, Any] | None, path: str = "") -> dict[str, dict[str, Any]]:
    """Flatten a filter to dotted paths, each with its operators."""
    flat = {}
    for name, condition in (filter or {}).items():
        if not isinstance(condition, dict) or not condition:
            flat[path + name] = {"$eq": condition}
        elif not any(each.startswith("$") for each in condition):
            flat |= conditions(condition, f"{path}{name}.")
        elif set(condition) <= set(_OPERATORS):
            flat[path + name] = condition
        else:
            raise ValueError(f"A filter's operators are {', '.join(_OPERATORS)}.")
    return flat
