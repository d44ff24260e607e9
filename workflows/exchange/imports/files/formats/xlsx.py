"""Excel workbooks."""

import warnings
from array import array
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, time, timedelta
from gettext import gettext as _
from itertools import islice
from typing import IO, Any

from defusedxml.ElementTree import iterparse
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from workflows.exchange.imports.files.formats import tables
from workflows.exchange.imports.files.options import Options
from workflows.exchange.imports.files.rows import Record, Unreadable
from workflows.exchange.imports.files.spool import spool

_LAST_ROW = 1_048_576  # Excel's own
_ITEM, _RUN, _TEXT = (f"{{{SHEET_MAIN_NS}}}{name}" for name in ("si", "r", "t"))


class _Strings:
    """A workbook keeps all of its text in one list, which openpyxl would hold in memory."""

    def __init__(self) -> None:
        self._file, self._ends = spool(), array("L", [0])

    def load(self, source: IO[bytes]) -> None:
        events = iterparse(source, ("start", "end"))
        _event, root = next(events)
        for event, node in events:
            if event == "end" and node.tag == _ITEM:
                parts = [*node.findall(_TEXT), *node.findall(f"{_RUN}/{_TEXT}")]
                words = unescape("".join(part.text or "" for part in parts))
                self._ends.append(self._ends[-1] + self._file.write(words.encode(errors="replace")))
                root.clear()

    def __getitem__(self, index: int) -> str:
        self._file.seek(self._ends[index])
        return self._file.read(self._ends[index + 1] - self._ends[index]).decode()

    def close(self) -> None:
        self._file.close()


class _Reader(ExcelReader):
    shared_strings: Any

    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as source:
                self.shared_strings.load(source)


def records(file: IO[bytes], options: Options) -> Iterator[Record]:
    with closing(_Strings()) as strings, _parsing():
        reader = _Reader(file, read_only=True, data_only=True, keep_links=False)
        reader.shared_strings = strings
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that we do not read
            reader.read()
        yield from tables.records(_lines(_sheet(reader.wb, options.sheet)), options.header_row, ragged=True)


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except (SyntaxError, LookupError, TypeError, ValueError, AttributeError):
        raise Unreadable("damaged", _("The workbook is damaged. Open it, and save it again.")) from None


def _sheet(workbook: Any, name: str | None) -> Any:
    sheets = [each for each in workbook.worksheets if each.sheet_state == "visible"]
    if name:
        likely = [each for each in workbook.worksheets if each.title.casefold() == name.casefold()]
    else:
        heads = {each: [cells for _number, cells in islice(_lines(each), tables.HEAD)] for each in sheets}
        likely = [each for each in sheets if any(tables.known_names(cells) >= 2 for cells in heads[each])]
        likely = likely or [each for each in sheets if any(map(tables.filled, heads[each]))] or sheets[:1]
    if len(likely) != 1:
        message = _("Name the sheet to import. It has: %s.") % ", ".join(each.title for each in sheets)
        raise Unreadable("ambiguous_sheet", message, "sheet")
    return likely[0]


def _lines(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    sheet.reset_dimensions()  # many programs state them wrongly
    for number, cells in enumerate(islice(sheet.iter_rows(values_only=True), _LAST_ROW), 1):
        yield number, [str(cell) if isinstance(cell, date | time | timedelta) else cell for cell in cells]
