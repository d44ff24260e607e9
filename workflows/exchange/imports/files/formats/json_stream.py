"""Walks a JSON document of any size, handing the standard parser one bounded value at a time."""

import json
import re
from collections.abc import Iterator, Sequence
from gettext import gettext as _
from typing import IO, Any

from workflows.exchange.imports.files import limits
from workflows.exchange.imports.files.rows import Unreadable

# What may stand between values: people add comments, and what is copied from a chat has its code fence.
FILLER = re.compile(r"(?:\s++|```\w*+|(?://|#).*+|/\*(?s:.{0,2000}?)\*/)*+")
_DECODER = json.JSONDecoder(strict=False)


class TooLarge(Exception):
    pass


class Stream:
    def __init__(self, source: IO[str]) -> None:
        self._source = source
        self.rewind()

    def rewind(self) -> None:
        self._source.seek(0)
        self._text, self._at, self._lines_before, self._ended = "", 0, 0, False

    @property
    def line(self) -> int:
        return self._lines_before + self._text.count("\n", 0, self._at) + 1

    def peek(self) -> str:
        """Return the next character that counts, or nothing at the end."""
        while True:
            self._fill()
            self._at = FILLER.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or self._ended:
                self._fill()
                return self._text[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        try:
            value, end = _DECODER.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            ran_out = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 10
            if ran_out and not self._ended:
                raise TooLarge from None
            self._at = error.pos
            raise self._malformed(error.msg.removesuffix(" starting at").removesuffix(" at")) from None
        except RecursionError:
            raise self._too_deep() from None
        except ValueError:
            raise self._malformed(_("A number has too many digits")) from None
        if end - self._at > limits.MAX_RECORD:
            raise TooLarge
        self._at = end
        return value

    def members(self) -> Iterator[str | None]:
        """Enter an object or a list, and stop before each value, with its name. The caller reads that."""
        closer = {"{": "}", "[": "]"}.get(self.peek())
        if closer is None:
            raise limits.too_long(self.line)
        self._at += 1
        while self.peek() != closer:
            name = None
            if closer == "}":
                if self.peek() != '"':
                    self._expect('"')
                name = self.value()
                self._expect(":")
            yield name
            if self.peek() != closer:
                self._expect(",")
        self._at += 1

    def outline(self, depth: int = 0) -> Any:
        """Read the next value. If it is large, keep only the first members of its large parts."""
        try:
            return self.value()
        except TooLarge:
            if depth > 4:
                raise limits.too_long(self.line) from None
        kept: dict[str | None, Any] = {}
        is_list = self.peek() == "["
        for name in self.members():
            inner = self.outline(depth + 1)
            if len(kept) < limits.MAX_COLUMNS:
                kept.setdefault(name, inner[:1] if isinstance(inner, list) else inner)
        return list(kept.values()) if is_list else kept

    def values_at(self, path: Sequence[str]) -> Iterator[Any]:
        """Yield the members of the list that these names lead to."""
        for name in self.members():
            if not path:
                yield self.value()
            elif name == path[0]:
                yield from self.values_at(path[1:])
            else:
                self.outline()

    def _fill(self) -> None:
        if not self._ended and len(self._text) - self._at <= limits.MAX_RECORD:
            more = self._source.read(limits.MAX_RECORD + 1)
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
            self._ended = len(more) <= limits.MAX_RECORD

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise self._malformed(_("Expecting '%s'") % character if self.peek() else _("It ends too soon"))
        self._at += 1

    def _malformed(self, cause: str) -> Unreadable:
        return Unreadable("malformed_json", _("Malformed JSON on line %d: %s.") % (self.line, cause))

    def _too_deep(self) -> Unreadable:
        message = _("What begins on line %d is nested too deeply: the limit is %d levels.")
        return Unreadable("too_deep", message % (self.line, limits.MAX_DEPTH))
