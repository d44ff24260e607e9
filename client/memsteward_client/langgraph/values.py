"""An item's dict as a memory's text and value, and back. If the two disagree, the text counts."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from memsteward_client.types import Memory, Recalled

TEXT_FIELDS = ("text", "content", "memory", "fact", "data")
NESTED = "content.content"  # where LangMem's store manager has the text
_PLAIN_KIND = "Memory"  # LangMem's name for an item that is only text
_DESCRIPTIVE = {"kind", "content", "text", "scope", "probably_outdated"}
_OPERATORS = ("$eq", "$ne", "$gt", "$gte", "$lt", "$lte")


class TextValue(dict[str, Any]):
    """A value that its reader did not shape. It has the text under any name that programs commonly use.

    The names that it does not hold are answered on demand, so that a prompt does not get the text five times.
    """

    def __init__(self, text: str, fields: Mapping[str, Any]) -> None:
        super().__init__(fields)
        self._implied = dict.fromkeys(TEXT_FIELDS, text) | _as_langmem_writes(text)

    def __missing__(self, name: str) -> Any:
        return self._implied[name]

    def get(self, name: str, default: Any = None, /) -> Any:
        return self[name] if name in self or name in self._implied else default


def _as_langmem_writes(text: str) -> dict[str, Any]:
    return {"kind": _PLAIN_KIND, "content": {"content": text}}


def _texts(value: Mapping[str, Any]) -> dict[str, str]:
    content = value.get("content")
    found = {name: value[name] for name in TEXT_FIELDS if name in value}
    found[NESTED] = content.get("content") if isinstance(content, dict) else None
    return {name: text.strip() for name, text in found.items() if isinstance(text, str) and text.strip()}


def text_field(value: Mapping[str, Any]) -> str | None:
    return next(iter(_texts(value)), None)


def text_of(value: Mapping[str, Any]) -> str:
    return next(iter(_texts(value).values()), None) or _listed(value.items()) or "{}"


def _listed(fields: Iterable[tuple[str, Any]]) -> str:
    lines = (
        f"{name}: {part if isinstance(part, str) else json.dumps(part, ensure_ascii=False)}"
        for name, part in sorted(fields)
    )
    return "\n".join(lines).strip()


def of_item(memory: Memory) -> dict[str, Any]:
    """For a memory that a store has written."""
    value, text = memory.value if isinstance(memory.value, dict) else {}, memory.text or ""
    if text == text_of(value) or _lists(text, value):
        return value
    if (name := text_field(value)) == NESTED:
        return value | {"content": value["content"] | {"content": text}}
    if name:
        return value | {name: text}
    # The other fields went with a correction, so a schema of the program's own would no longer fit.
    name = (memory.metadata or {}).get("text_field", "text")
    return TextValue(text, _as_langmem_writes(text) if name == NESTED else {name: text})


def _lists(text: str, value: Mapping[str, Any]) -> bool:
    """Whether the text is a list of the value's fields. An import has its own order, and omits empty ones."""
    filled = [(name, part) for name, part in value.items() if part not in (None, "")]
    return any(sorted(text.split()) == sorted(_listed(each).split()) for each in (value.items(), filled))


def of_other(memory: Memory) -> dict[str, Any]:
    """For a memory that came another way."""
    text = memory.text or ""
    fields = (
        _own_fields(memory.value, text) | _as_langmem_writes(text) | {"text": text, "scope": memory.scope}
    )
    is_outdated = isinstance(memory, Recalled) and memory.outdated_by
    return TextValue(text, fields | ({"probably_outdated": True} if is_outdated else {}))


def is_other(value: Mapping[str, Any]) -> bool:
    return isinstance(value, TextValue) and "scope" in value


def _own_fields(value: Any, text: str) -> dict[str, Any]:
    fields = value.items() if isinstance(value, dict) else ()
    return {
        name: part
        for name, part in fields
        if name not in _DESCRIPTIVE and (name not in TEXT_FIELDS or part != text)
    }


def change_to(memory: Memory, value: Mapping[str, Any]) -> tuple[str, dict[str, Any] | None] | None:
    """Return the text and value that a `put` asks of a memory that came another way, if it changes any.

    The caller was shown the text in several places, and may have changed only one of them.
    """
    before, old = of_other(memory), memory.text or ""
    shown, sent = _texts(before), _texts(value)
    changed = (text for name, text in sent.items() if text not in {old, shown.get(name)})
    text = next(changed, old) if sent else text_of(value)
    fields = _own_fields(value, text) if sent else dict(value)
    if text == old and all(before.get(name) == part for name, part in fields.items()):
        return None
    # The caller was shown ours in the place of these, and so could not send them back.
    stored = memory.value if isinstance(memory.value, dict) else {}
    hidden = {name: part for name, part in stored.items() if name in _DESCRIPTIVE and part != old}
    return text, hidden | fields or None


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
