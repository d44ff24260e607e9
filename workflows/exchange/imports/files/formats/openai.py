"""Items of OpenAI conversations, and messages of Assistants threads, which become sessions."""

import re
from collections.abc import Iterator
from gettext import gettext as _
from itertools import groupby, islice
from typing import Any

from workflows.exchange.imports.files import columns
from workflows.exchange.imports.files.options import Options
from workflows.exchange.imports.files.rows import Record, Unreadable

MAX_THREAD = 10_000
_ITEM_TYPE = re.compile(r"reasoning|compaction|\w+_call(?:_output)?")
_OF_OTHER_ITEMS = {"call_id", "encrypted_content", "summary", "action", "queries", "server_label"}
_UNNAMED = "conversation"  # an item does not say which one it is from, so the first message's id names it
_OPENING = {"system": 2, "developer": 2, "user": 1}  # how likely each role is to speak first


def recognises(item: dict[str, Any]) -> bool:
    in_thread = item.get("object") == "thread.message" or {"thread_id", "role", "content"} <= item.keys()
    is_message = item.get("type") == "message" and "role" in item and isinstance(item.get("content"), list)
    is_other_item = bool(_ITEM_TYPE.fullmatch(str(item.get("type")))) and columns.person_in(item) is None
    return in_thread or is_message or (is_other_item and not item.keys().isdisjoint(_OF_OTHER_ITEMS))


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    if "role" not in item and (item.get("type", "message") != "message" or "file_id" in item):
        return []  # reasoning, a tool's call, or what a search of files found
    is_item = "type" in item and not item.get("thread_id")
    return [
        {
            "subject": columns.person_in(item),
            "text": _text(item.get("content")),
            "thread": item.get("thread_id")
            or item.get("conversation_id")
            or (_UNNAMED if is_item else "thread"),
            "role": item.get("role"),
            "observed_at": item.get("created_at"),
            "source_ref": item.get("id"),
        }
    ]


def in_order(records: Iterator[Record]) -> Iterator[Record]:
    """The API lists the newest first. Often only the person's own messages say who that is."""
    for thread, group in groupby(records, lambda record: record.cells.get("thread")):
        if thread is None:
            yield from group
            continue
        messages = list(islice(group, MAX_THREAD + 1))
        if len(messages) > MAX_THREAD:
            raise Unreadable("too_long", _("A thread has more than {:,} messages.").format(MAX_THREAD))
        if _is_newest_first(messages[0], messages[-1]):
            messages.reverse()
        people = {each.cells["subject"] for each in messages} - {None}
        shared = {"subject": min(people)} if len(people) == 1 else {}
        if thread == _UNNAMED:
            shared["thread"] = messages[0].cells["source_ref"] or thread
        for message in sorted(messages, key=_time):
            yield message._replace(cells=message.cells | shared)


def _is_newest_first(first: Record, last: Record) -> bool:
    """Times are in whole seconds, so a question and its answer can share one. Items have none."""
    if _time(first) != _time(last):
        return _time(first) > _time(last)
    opens, ends = (_OPENING.get(str(each.cells["role"]), 0) for each in (first, last))
    return opens < ends or (opens == ends and first.cells["thread"] == _UNNAMED)


def _time(message: Record) -> float:
    moment = message.cells["observed_at"]
    return moment if isinstance(moment, int | float) else 0


def _text(content: Any) -> Any:
    """Images and files stay with OpenAI."""
    if not isinstance(content, list):
        return content
    parts = (part.get("text") or part.get("refusal") for part in content if isinstance(part, dict))
    words = (part.get("value") if isinstance(part, dict) else part for part in parts)
    return "\n\n".join(each for each in words if isinstance(each, str))
