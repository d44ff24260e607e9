"""Streams the XML inside a workbook, a few thousand elements at a time, and counts the work that it takes."""

from collections.abc import Iterator
from gettext import gettext as _
from typing import NoReturn
from xml.parsers import expat
from zipfile import ZipFile

from workflows.exchange.imports.files import limits
from workflows.exchange.imports.files.rows import TooMuchWork, Unreadable

# An element's name, its parent's name, its attributes and its text. Names have no prefix.
Element = tuple[str, str, dict[str, str], str]

BYTES_TO_A_STEP = 100
_CHUNK = 32_768
_MAX_DEPTH = 64


class Effort:
    """A step is one element, or what takes about as long. A file's size says little: XML packs very well."""

    def __init__(self, steps: int) -> None:
        self._left = steps

    def spend(self, steps: int, on: str) -> None:
        self._left -= steps
        if self._left < 0:
            message = _(
                "The workbook has too much in its %s. Save the sheet as CSV, or copy it to a new one."
            )
            raise TooMuchWork("too_large", message % on)


def elements(archive: ZipFile, path: str, effort: Effort, part: str, until: str = "") -> Iterator[Element]:
    """Yield each element as it ends, and none after the one named `until`. `part` is for messages."""
    tree, fed = _Tree(), 0
    with archive.open(path) as source:
        while chunk := source.read(_CHUNK):
            tree.parser.Parse(chunk)
            fed += len(chunk)
            if max(fed - tree.parser.CurrentByteIndex, tree.length) > limits.MAX_RECORD:
                message = _("A text in the workbook's {part} is longer than {limit:,} characters.")
                raise Unreadable("too_long", message.format(part=part, limit=limits.MAX_RECORD))
            ended, tree.ended = tree.ended, []
            effort.spend(len(ended) + len(chunk) // BYTES_TO_A_STEP, part)
            for element in ended:
                if element[0] == until:
                    while rest := source.read(_CHUNK):  # only the end of a file shows a wrong checksum
                        effort.spend(len(rest) // (10 * BYTES_TO_A_STEP), part)
                    return
                yield element
    tree.parser.Parse(b"", True)
    yield from tree.ended


class _Tree:
    def __init__(self) -> None:
        self.ended: list[Element] = []
        self.length = 0  # of the text since the last tag
        self._open: list[tuple[str, dict[str, str]]] = [("", {})]
        self._text: list[str] = []
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.CharacterDataHandler = self._characters
        self.parser.StartDoctypeDeclHandler = _refuse  # and with it every entity

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) > _MAX_DEPTH:
            _refuse()
        self._open.append((name.rpartition(":")[2], attributes))
        if self.length:
            self._text, self.length = [], 0

    def _characters(self, text: str) -> None:
        self._text.append(text)
        self.length += len(text)

    def _end(self, _name: str) -> None:
        name, attributes = self._open.pop()
        self.ended.append((name, self._open[-1][0], attributes, "".join(self._text)))
        if self.length:
            self._text, self.length = [], 0


def _refuse(*_declaration: object) -> NoReturn:
    raise ValueError("No program writes a workbook like this.")
