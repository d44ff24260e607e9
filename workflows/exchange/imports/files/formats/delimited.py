"""CSV and TSV, with whichever separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from gettext import gettext as _
from itertools import count, islice

from workflows.exchange.imports.files import columns, limits
from workflows.exchange.imports.files.decoding import Text
from workflows.exchange.imports.files.formats import pasted, tables
from workflows.exchange.imports.files.options import Format, Options
from workflows.exchange.imports.files.rows import Fault, Record, Unreadable

_SEPARATORS = ",;\t|"
_ANNOUNCED = re.compile(r'"?sep=([^\w\s"]|\t)"?[,;]*\n')  # a first line that Excel understands


def separator_in(head: str, options: Options) -> str | None:
    """Return the table's separator, or None if this reads more like a list of sentences."""
    if options.format == Format.TSV:
        return "\t"
    if announced := _ANNOUNCED.match(head):
        return announced[1]
    samples = {separator: _sample(head, separator) for separator in _SEPARATORS}
    best = max(_SEPARATORS, key=lambda each: (_known_names(samples[each]), _evenness(samples[each])))
    rows = samples[best]
    if options.format or options.header_row is not None or _known_names(rows):
        return best
    if rows and len(rows[0]) == 1 and rows[0][0].islower() and columns.could_be("text", rows[0][0]):
        return best
    return best if _evenness(rows) > 0.7 and not pasted.is_prose(head) else None


def records(text: Text, separator: str, options: Options) -> Iterator[Record]:
    return tables.records(_lines(text.lines(), separator), options.header_row, ragged=False)


def _sample(head: str, separator: str) -> list[list[str]]:
    rows = []
    with suppress(csv.Error):
        reader = csv.reader(head.split("\n"), delimiter=separator, skipinitialspace=True)
        for cells in islice(filter(tables.filled, reader), tables.HEAD):
            rows.append(cells)
    return rows


def _known_names(rows: list[list[str]]) -> int:
    most = max(map(tables.known_names, rows), default=0)
    return most if most >= 2 else 0


def _evenness(rows: list[list[str]]) -> float:
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(widths.values(), default=0) / max(len(rows), 2)


def _lines(source: Iterable[str], separator: str) -> Iterator[tables.Line]:
    taken: list[str] = []

    def noting() -> Iterator[str]:
        for line in source:
            taken.append(line)
            yield line

    # Strictly, because a quote that is never closed would put the next people's rows into this one's text.
    reader = csv.reader(noting(), delimiter=separator, skipinitialspace=True, strict=True)
    for number in count(1):
        taken.clear()
        try:
            cells = next(reader, None)
        except csv.Error:
            yield number, _mended(number, taken, separator)
            continue
        if cells is None:
            return
        if not (number == 1 and _ANNOUNCED.match(taken[0])):
            yield number, cells


def _mended(number: int, lines: list[str], separator: str) -> list[str] | Fault:
    if len(lines) > 1:
        message = _("Row %d opens a quote that is not closed properly. Write a quote inside quotes twice.")
        raise Unreadable("open_quote", message % number)
    if len(lines[0]) > limits.MAX_CELL:
        return Fault("too_long", _("A cell is longer than {:,} characters.").format(limits.MAX_CELL))
    if lines[0].count('"') % 2:
        return Fault("open_quote", _("It opens a quote that is not closed."))
    # Typed by hand: its quotes are part of what it says.
    return [_unquoted(cell.strip()) for cell in lines[0].split(separator)]


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
