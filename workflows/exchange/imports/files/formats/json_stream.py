"""Reads JSON of any size with ijson, and builds one value of bounded size at a time."""

import re
from collections.abc import Iterator, Sequence
from gettext import gettext as _
from typing import IO, Any

import ijson

from memories.nesting import MAX_DEPTH
from workflows.exchange.imports.files import limits
from workflows.exchange.imports.files.rows import Unreadable

Event = tuple[str, Any]  # ijson's name for it, such as start_map or string, and its value

_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_ENDLESS = 1000  # levels at which the file is refused; an item that is less deep is refused alone
# Python and JavaScript write these. ijson would refuse the first, and turn the second into other characters.
_NOT_FINITE = re.compile(r'"(?<!\\"): ?(?:NaN|-?Infinity)(?=\s*[,}]|$)')
_HALF_A_PAIR = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_LONG_ID = re.compile(r'"(?<!\\"): ?([0-9]{19,99})(?=\s*[,}]|$)')  # ijson refuses integers beyond 64 bits
_PLAINER = {
    "unallowed token at this point in JSON text": "a value is missing, or there is a comma too many",
    "invalid object key (must be a string)": "a name in quotes is missing, or there is a comma too many",
}


class TooLarge(Exception):
    pass


class Stream:
    """Each method takes the event that starts a value, and reads on to the end of that value."""

    _held: str  # the end of a long line, which waits for the next read
    _ended_line: bool

    def __init__(self, source: IO[str]) -> None:
        self._source = source
        self._start()

    def rewind(self) -> Event:
        """Go back, and return the first event again."""
        self._start()
        return next(self.events)

    def value(self, start: Event) -> Any:
        builder, size = ijson.ObjectBuilder(), 0
        for kind, value in self._events_of(start):
            builder.event(kind, value)
            size += len(value) + 2 if isinstance(value, str) else 2
            if size > limits.MAX_RECORD:
                raise TooLarge
        return builder.value

    def values_at(self, start: Event, path: Sequence[str]) -> Iterator[Any]:
        """Yield the members of the list that these names lead to."""
        for name, inner in self._members(start):
            if not path:
                yield self.value(inner)
            elif name == path[0]:
                yield from self.values_at(inner, path[1:])

    def outline(self, start: Event, levels: int = 4) -> Any:
        """Return the value's outer levels, with only the first member of each list."""
        if start[0] not in _STEPS:
            return self.value(start)
        kept: dict[str | None, Any] = {}
        for name, inner in self._members(start):
            if levels and name not in kept and len(kept) < limits.MAX_COLUMNS:
                kept[name] = self.outline(inner, levels - 1)
        return kept if start[0] == "start_map" else list(kept.values())

    def read(self, size: int) -> bytes:
        """ijson calls this. It reports no positions, so it is given one line at a time."""
        text = self._held + self._source.readline(size)
        # A long line is cut after a comma, so that the patterns above are never split.
        end = text.rfind(",") + 1 if len(text) >= size and not text.endswith("\n") else 0
        text, self._held = (text[:end], text[end:]) if end else (text, "")
        if not text:
            return b""
        if self._unparsed > limits.MAX_RECORD:
            raise TooLarge
        starts_line, self._ended_line = self._ended_line, text.endswith("\n")
        self.line += starts_line
        self._unparsed += len(text)
        if starts_line and text.lstrip().startswith(("```", "#")):
            return b"\n"  # a code fence from a chat, or a comment of a kind that ijson does not skip
        text = _HALF_A_PAIR.sub(lambda match: match[1] or "\ufffd", text)
        text = _LONG_ID.sub(lambda match: match[0] if int(match[1]) < 2**63 else f'":"{match[1]}"', text)
        return _NOT_FINITE.sub('":null', text).replace("\t", " ").encode()  # a pasted tab is no fault

    def _start(self) -> None:
        self._source.seek(0)
        self.line = self._depth = self._unparsed = 0
        self._held, self._ended_line, self.events = "", True, self._parse()

    def _members(self, start: Event) -> Iterator[tuple[str | None, Event]]:
        """Yield each member's name and first event. Whatever the caller leaves unread is skipped."""
        name, depth = None, self._depth
        for event in self._events_of(start):
            step = _STEPS.get(event[0], 0)
            if step >= 0 and self._depth - step == depth and event is not start:
                if event[0] == "map_key":
                    name = event[1]
                else:
                    yield name, event

    def _events_of(self, start: Event) -> Iterator[Event]:
        outside = self._depth - _STEPS.get(start[0], 0)
        yield start
        while self._depth > outside:
            yield next(self.events)

    def _parse(self) -> Iterator[Event]:
        try:
            for event in ijson.basic_parse(self, multiple_values=True, allow_comments=True, use_float=True):
                self._unparsed = 0
                self._depth += _STEPS.get(event[0], 0)
                if self._depth > _ENDLESS:
                    message = _("What begins on line %d is nested too deeply: the limit is %d levels.")
                    raise Unreadable("too_deep", message % (self.line, MAX_DEPTH))
                yield event
        except ijson.JSONError as error:
            said = re.search(r"error: ([^.\n\\]*)", str(error))  # what follows the cause quotes the file
            cause = _PLAINER.get(said[1], said[1]) if said else _("it cannot be parsed")
            raise Unreadable(
                "malformed_json", _("Malformed JSON on line %d: %s.") % (self.line, cause)
            ) from None
