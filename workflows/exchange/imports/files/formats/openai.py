"""Messages of OpenAI Assistants threads, which become sessions."""

from collections.abc import Iterator
from gettext import gettext as _
from itertools import groupby, islice
from typing import Any

from workflows.exchange.imports.files import columns
from workflows.exchange.imports.files.options import Options
from workflows.exchange.imports.files.rows import Record, Unreadable

MAX_THREAD = 10_000


def recognises(item: dict[str, Any]) -> bool:
    return item.get("object") == "thread.message" or {"thread_id", "role", "content"} <= item.keys()


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    return [
        {
            "subject": columns.person_in(item),
            "text": _text(item.get("content")),
            "thread": item.get("thread_id") or "thread",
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
        first, last = messages[0], messages[-1]
        # Times are in whole seconds, so a question and its answer can share one.
        if (_time(first), last.cells["role"] == "user") > (_time(last), first.cells["role"] == "user"):
            messages.reverse()
        people = {each.cells["subject"] for each in messages} - {None}
        for message in sorted(messages, key=_time):
            yield (
                message._replace(cells=message.cells | {"subject": min(people)})
                if len(people) == 1
                else message
            )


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
