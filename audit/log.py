"""Appends to the log, and keeps prose out of it."""

import re
from collections.abc import Mapping, Sequence
from uuid import UUID

from audit.inserting import insert
from audit.models import Event

Detail = bool | int | str | UUID | Sequence["Detail"] | Mapping[str, "Detail"] | None

TOKEN = re.compile(r"[A-Za-z0-9_.:/-]{1,128}")
_MAX_EXACT = 2**53 - 1  # canonical JSON has no larger integers


def append(events: Sequence[Event]) -> None:
    """Insert the events in the caller's transaction, so that they commit with what they describe."""
    for event in events:
        event.details = _codes(event.details)
        _codes([code for code in (event.correlation_id, event.tool_name, event.model, event.result) if code])
    insert(events)


def _codes(value: Detail) -> Detail:
    match value:
        case int() if abs(value) > _MAX_EXACT:
            return _codes(str(value))
        case None | bool() | int():
            return value
        case UUID():
            return str(value)
        case str() if TOKEN.fullmatch(value):
            return str(value)
        case list() | tuple():
            return [_codes(item) for item in value]
        case dict():
            return {str(_codes(name)): _codes(item) for name, item in value.items()}
    raise ValueError("An audit event may hold only ids, numbers and short codes.")
