"""What CSV and workbooks share: finding the column names among titles, notes and empty rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from gettext import gettext as _
from itertools import chain, islice
from statistics import median_low
from typing import Any

from workflows.exchange.imports.files import columns, limits
from workflows.exchange.imports.files.rows import Fault, Record, Unreadable

Line = tuple[int, Sequence[Any] | Fault]

HEAD = 50  # rows in which the column names are looked for
_RULE = re.compile(r":?-{3,}:?|`{3}\w*")  # of a Markdown table, or around one


def filled(cells: Sequence[Any]) -> list[str]:
    return [words for cell in cells if cell is not None and (words := str(cell).strip())]


def known_names(cells: Sequence[Any]) -> int:
    """Return how many of our fields these would be names for."""
    return len(columns.guess(dict.fromkeys(filled(cells), 1)))


def records(lines: Iterable[Line], header_row: int | None, *, ragged: bool) -> Iterator[Record]:
    """In a `ragged` table, cells beyond the last name are notes in the margin, and no sign of a fault."""
    lines = (line for line in lines if _has_content(line[1]))
    head = list(islice(lines, HEAD + (header_row or 0) if (header_row or 0) < 1000 else HEAD))
    whole = [(number, cells) for number, cells in head if not isinstance(cells, Fault)]
    if not whole:
        return
    start, header = _header(whole, header_row)
    names, repeated = _names(header), filled(header)
    for number, cells in chain(head, lines):
        if number <= start:
            continue
        if isinstance(cells, Fault):
            yield Record(number, dict.fromkeys(names), cells)
        elif not ragged and filled(cells[len(names) :]):
            message = _("It has more cells than there are columns. Put quotes around text with a separator.")
            yield Record(number, dict.fromkeys(names), Fault("too_many_cells", message))
        elif filled(cells) != repeated:
            yield Record(number, dict.fromkeys(names) | dict(zip(names, cells, strict=False)))


def _has_content(cells: Sequence[Any] | Fault) -> bool:
    return isinstance(cells, Fault) or not all(map(_RULE.fullmatch, filled(cells)))


def _header(head: list[tuple[int, Sequence[Any]]], header_row: int | None) -> tuple[int, Sequence[Any]]:
    if header_row == 0:
        return 0, [""] * max(len(cells) for _number, cells in head)
    if header_row:
        if chosen := next((line for line in head if line[0] == header_row), None):
            return chosen
        raise Unreadable("no_header", _("Row %d holds no column names.") % header_row, "header_row")
    best = max(head, key=lambda line: known_names(line[1]))
    if known_names(best[1]) >= 2:
        return best
    usual = median_low(len(filled(cells)) for _number, cells in head)
    return next(line for line in head if len(filled(line[1])) >= usual)


def _names(header: Sequence[Any]) -> list[str]:
    if len(header) > limits.MAX_COLUMNS:
        if filled(header[limits.MAX_COLUMNS :]):
            raise Unreadable("too_many_columns", _("It has more than %d columns.") % limits.MAX_COLUMNS)
        header = header[: limits.MAX_COLUMNS]
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = columns.presentable(str(cell or ""))
        names.append(name if name and name not in names else f"column {position}")
    return names
