"""Excel workbooks: choosing the sheet, and reading its cells."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from gettext import gettext as _
from itertools import islice
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import ZipFile

from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import from_ISO8601

from workflows.exchange.imports.files import limits
from workflows.exchange.imports.files.formats import tables
from workflows.exchange.imports.files.formats.workbook import CELLS, Sheet, Workbook, is_text
from workflows.exchange.imports.files.formats.xml_parts import Effort, elements
from workflows.exchange.imports.files.options import Options
from workflows.exchange.imports.files.rows import Record, Unreadable

_NAMED_SHEETS = 20  # in a message
_COLUMNS_TO_A_STEP = 8
_STEPS_TO_A_HEADING = 10


def records(archive: ZipFile, options: Options, steps: int) -> Iterator[Record]:
    with closing(Workbook(archive, Effort(steps))) as book, _parsing():
        book.load()
        for record in tables.records(
            _lines(book, _sheet(book, options.sheet)), options.header_row, ragged=True
        ):
            filled = sum(cell not in (None, "") for cell in record.cells.values())
            book.effort.spend(filled + len(record.cells) // _COLUMNS_TO_A_STEP, CELLS)
            yield record


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except (ExpatError, LookupError, OverflowError, ValueError):
        raise Unreadable("damaged", _("The workbook is damaged. Open it, and save it again.")) from None


def _sheet(book: Workbook, name: str | None) -> Sheet:
    likely = sheets = [each for each in book.sheets if each.is_visible]
    if name:
        likely = [each for each in book.sheets if each.title.casefold() == name.casefold()]
    elif 1 < len(sheets) <= limits.MAX_SHEETS:
        promise = [_promise(book, each) for each in sheets]
        best = max(promise)
        likely = (
            [each for each, its in zip(sheets, promise, strict=True) if its == best] if best else sheets[:1]
        )
    if len(likely) != 1:
        titles = [each.title[:100] for each in sheets[:_NAMED_SHEETS]]
        if len(sheets) > _NAMED_SHEETS:
            titles.append(_("and {:,} more sheets").format(len(sheets) - _NAMED_SHEETS))
        raise Unreadable(
            "ambiguous_sheet", _("Name the sheet to import. It has: %s.") % ", ".join(titles), "sheet"
        )
    return likely[0]


def _promise(book: Workbook, sheet: Sheet) -> int:
    """Return 2 if it begins with column names that we know, 1 if with anything, and 0 if with nothing."""
    promise = 0
    for number, cells in islice(_lines(book, sheet), tables.HEAD):
        if number > tables.HEAD:
            break
        filled = tables.filled(cells)
        book.effort.spend(_STEPS_TO_A_HEADING * len(filled), _("sheets"))
        if tables.known_names(filled) >= 2:
            return 2
        promise = max(promise, bool(filled))
    return promise


def _lines(book: Workbook, sheet: Sheet) -> Iterator[tuple[int, list[Any]]]:
    """Stated dimensions are often wrong, and merged cells change no value, so neither is read."""
    cells: list[Any] = []
    pieces: list[str] = []
    number = column = length = 0
    for name, parent, attributes, text in elements(book.archive, sheet.path, book.effort, CELLS, "sheetData"):
        if name == "v" or is_text(name, parent):
            pieces.append(text)
            length += len(text)
        elif name == "c":
            letters = attributes.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            value, pieces = _value(book, attributes, "".join(pieces)), []
            length += len(value) if value and attributes.get("t") == "s" else 0
            _put(cells, column, value)
        elif name == "row":
            number = int(float(attributes.get("r", number + 1)))
            book.effort.spend(len(cells) // _COLUMNS_TO_A_STEP, CELLS)
            if cells:
                yield number, cells
            cells, column, length = [], 0, 0
        if length > limits.MAX_RECORD:
            raise limits.too_long(number + 1)


def _put(cells: list[Any], column: int, value: Any) -> None:
    """One place stands for all beyond the last column that is read, to show that something is there."""
    if column > limits.MAX_COLUMNS:
        if not tables.filled([value]):
            return
        column = limits.MAX_COLUMNS + 1
    cells += [None] * (column - len(cells))
    cells[column - 1] = value


def _value(book: Workbook, cell: dict[str, str], text: str) -> Any:
    if not text:
        return None
    match cell.get("t", "n"):
        case "s":
            return book.text(int(text))
        case "n":
            number = float(text) if any(mark in text for mark in ".eE") else int(text)
            return book.shown(number, int(cell.get("s") or 0))
        case "b":
            return bool(int(text))
        case "d":
            return str(from_ISO8601(text))
    return text
