"""Appends to the log, and keeps prose out of it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from django.db.models import Model

from audit.inserting import Statement, insert
from audit.models import Event

Detail = bool | int | str | UUID | Sequence["Detail"] | Mapping[str, "Detail"] | None

TOKEN = re.compile(r"[A-Za-z0-9_.:/-]{1,128}")
_MAX_EXACT = 2**53 - 1  # canonical JSON has no larger integers


def append(events: Sequence[Event], rows: Iterable[Model] = (), along: Sequence[Statement] = ()) -> None:
    """Insert the events in the caller's transaction, so that they commit with what they describe."""
    for event in events:
        event.details = _codes(event.details)
        _codes([code for code in (event.correlation_id, event.tool_name, event.model, event.result) if code])
    insert([*rows, *events], along)


def _codes(value: Detail) -> Detail:
    match value:
        case str() if TOKEN.fullmatch(value):
            return str(value)
        case int() if abs(value) > _MAX_EXACT:
            return _codes(str(value))
        case None | bool() | int():
            return value
        case UUID():
            return str(value)
        case list() | tuple():
            return [_codes(item) for item in value]
        case dict():
            return {str(_codes(name)): _codes(item) for name, item in value.items()}
    raise ValueError("An audit event may hold only ids, numbers and short codes.")
