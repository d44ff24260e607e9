"""Reads what our LangGraph checkpointer saves, as plain values.

LangGraph's own reader imports and calls whatever the data names, so it is not used. Here an object becomes
the arguments that it was saved with, and a format that only code can open, such as pickle, stays closed.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import ormsgpack
from django.utils.translation import gettext as _

_MAX_DEPTH = 100
_OBJECTS = range(6)  # LangGraph's extension types that hold a module, a class and its arguments
_SNAPSHOT = 7  # holds a channel's value
_ROLES = {"human": "user", "ai": "assistant", "function": "tool"}
_SPEAKERS = {"user", "assistant", "tool", "system", "developer"}


@dataclass(frozen=True)
class Decoded:
    """Either `values`, by their names in the graph's state, or why there are none."""

    values: dict[str, Any] | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    calls: str = ""  # the tools that it asks for, with their arguments
    id: str = ""


@dataclass(frozen=True)
class _Extension:
    code: int
    data: bytes


def decode(data: bytes) -> Decoded:
    """Data is one line of JSON, with a format and a label, and then a checkpoint or one step's result."""
    head, _newline, body = data.partition(b"\n")
    try:
        match json.loads(head):
            case ["msgpack" | "json" | "null" | "bytes" | "bytearray" as kind, label]:
                return Decoded(_named(_plain(_load(kind, body)), label))
            case [str(), _label] if body:
                return Decoded(problem=_("It is encrypted, or in a format that we cannot safely open."))
    except (ValueError, RecursionError):
        pass
    try:
        return Decoded({"text": data.decode()})
    except UnicodeDecodeError:
        return Decoded(problem=_("It is in a format that only the assistant which saved it can read."))


def messages_in(value: Any) -> Iterator[Message]:
    """Find the messages of a conversation, wherever in the value they are."""
    if message := _message(value):
        yield message
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from messages_in(part)


def is_only_messages(value: Any) -> bool:
    return all(map(_message, value if isinstance(value, list) else [value]))


def _load(kind: str, body: bytes) -> Any:
    if kind == "msgpack":
        return ormsgpack.unpackb(body, ext_hook=_Extension, option=ormsgpack.OPT_NON_STR_KEYS)
    return json.loads(body) if kind == "json" else body or None


def _named(value: Any, label: Any) -> dict[str, Any]:
    match value, label:
        case _, [_, _, _, str(channel)]:
            return {channel: value}
        case {"channel_values": dict(values)}, _:
            return values
    return {"value": value}


def _plain(value: Any, depth: int = 0) -> Any:
    if depth > _MAX_DEPTH:
        raise ValueError("It is nested too deeply.")
    match value:
        case _Extension():
            return _plain(_opened(value), depth + 1)
        case dict():
            return {str(_plain(key, depth + 1)): _plain(part, depth + 1) for key, part in value.items()}
        case list() | tuple():
            return [_plain(part, depth + 1) for part in value]
        case bytes():
            return _text_or_size(value)
        case float() if not math.isfinite(value):
            return str(value)
    return value


def _opened(extension: _Extension) -> Any:
    if extension.code == _SNAPSHOT:
        return _load("msgpack", extension.data)
    match _load("msgpack", extension.data) if extension.code in _OBJECTS else None:
        case [_, "SecretStr" | "SecretBytes", *_rest]:
            return _("(a secret of the assistant’s)")
        case ["datetime", "date", [int(year), int(month), int(day)]]:
            return f"{year:04}-{month:02}-{day:02}"
        case [_, _, arguments, *_rest]:
            return arguments
    return _unreadable(extension.data)


def _text_or_size(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return _unreadable(data)


def _unreadable(data: bytes) -> str:
    return _("(%d bytes that are not text)") % len(data)


def _message(value: Any) -> Message | None:
    match value:
        case {"content": content} if isinstance(role := value.get("role") or value.get("type"), str):
            calls, message_id = value.get("tool_calls"), value.get("id")
        case [str(role), str(content)]:
            calls = message_id = None
        case _:
            return None
    role = _ROLES.get(role, role)
    if role not in _SPEAKERS:
        return None
    asked = "\n".join(map(_call, calls)) if isinstance(calls, list) else ""
    return Message(role, _text(content), asked, str(message_id or ""))


def _call(call: Any) -> str:
    match call:
        case {"name": str(name), "args": arguments}:
            return f"{name} {_text(arguments)}"
    return _text(call)


def _text(content: Any) -> str:
    match content:
        case None:
            return ""
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case list():
            return "\n".join(map(_text, content))
    return json.dumps(content, ensure_ascii=False)
