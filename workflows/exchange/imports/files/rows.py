"""What readers yield, and what admission takes."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple


class Unreadable(Exception):
    """The file cannot be imported as it is. The message names the cause, and the option that would help."""

    def __init__(self, code: str, message: str, option: str = "file") -> None:
        super().__init__(message)
        self.code, self.message, self.option = code, message, option


class TooMuchWork(Unreadable):
    """Reading was given up, though the file may be sound."""


class Fault(NamedTuple):
    """Why one row is left out. It is kept for staff to read, so it never quotes the row."""

    code: str
    message: str


class Record(NamedTuple):
    """One line, row or item of a file, under the file's own column names."""

    number: int  # as the file's owner would count it: the row of a table, the line or the item
    cells: dict[str, Any]
    fault: Fault | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Row:
    number: int
    subject: str = ""
    text: str = ""
    key: str | None = None
    value: Any = None
    kind: str | None = None
    tags: tuple[str, ...] = ()
    metadata: dict[str, Any] = field(default_factory=dict)
    source_ref: str | None = None
    purpose: str | None = None
    confidence: float | None = None
    standing: bool | None = None
    paused: bool = False
    observed_at: datetime | None = None
    expires_at: datetime | None = None
    thread: str | None = None  # with `role`, it makes the row a turn of a session, and no memory
    role: str | None = None
    fault: Fault | None = None
