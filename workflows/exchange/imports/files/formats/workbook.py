"""What the sheets of a workbook share: their list, their texts, and which formats show a number as a date.

openpyxl's reader makes an object of every format and pads each row to its last cell, so that a small file
can take it minutes. Only its knowledge of dates and escapes is used.
"""

import posixpath
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from gettext import gettext as _
from zipfile import ZipFile

from openpyxl.styles import numbers
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_excel
from openpyxl.utils.escape import unescape

from workflows.exchange.imports.files import limits
from workflows.exchange.imports.files.formats.xml_parts import BYTES_TO_A_STEP, Effort, Element, elements
from workflows.exchange.imports.files.rows import Unreadable
from workflows.exchange.imports.files.spool import spool

CELLS = _("cells")  # looked up once, since that takes longer than reading a cell
_LONGEST_FORMAT = 255  # Excel's own
_STEPS_TO_A_TEXT, _STEPS_TO_A_FORMAT = 3, 50


@dataclass(frozen=True)
class Sheet:
    title: str
    path: str
    is_visible: bool


class Workbook:
    def __init__(self, archive: ZipFile, effort: Effort) -> None:
        self.archive, self.effort = archive, effort
        self.sheets: list[Sheet] = []
        self._epoch = CALENDAR_WINDOWS_1900
        self._codes = dict(numbers.BUILTIN_FORMATS)
        self._formats = array("L")  # of each cell format, the id of its number format
        self._is_date: dict[int, bool] = {}
        # All of a workbook's text is in one list, which can be too large for memory.
        self._texts, self._ends = spool(), array("L", [0])

    def load(self) -> None:
        parts = self._parts()
        self._load_sheets({part: path for part, (kind, path) in parts.items() if kind == "worksheet"})
        paths = {"styles": "xl/styles.xml", "sharedStrings": "xl/sharedStrings.xml"} | dict(parts.values())
        if paths["styles"] in self.archive.namelist():
            self._load_formats(paths["styles"])
        if paths["sharedStrings"] in self.archive.namelist():
            self._load_texts(paths["sharedStrings"])

    def close(self) -> None:
        self._texts.close()

    def text(self, number: int) -> str:
        if number < 0:
            raise IndexError
        start, end = self._ends[number], self._ends[number + 1]
        self.effort.spend(_STEPS_TO_A_TEXT + (end - start) // BYTES_TO_A_STEP, CELLS)
        self._texts.seek(start)
        return self._texts.read(end - start).decode()

    def shown(self, number: float, cell_format: int) -> float | str:
        """A date is a number that has a date's format."""
        format_id = self._formats[cell_format] if cell_format < len(self._formats) else 0
        code = self._codes.get(format_id, "")
        if format_id not in self._is_date:
            self.effort.spend(_STEPS_TO_A_FORMAT, _("cell formats"))
            self._is_date[format_id] = numbers.is_date_format(code)
        if not self._is_date[format_id]:
            return number
        try:
            return str(from_excel(number, self._epoch, timedelta=numbers.is_timedelta_format(code)))
        except (OverflowError, ValueError):
            return "#VALUE!"

    def _parts(self) -> dict[str, tuple[str, str]]:
        """Return each part's kind and path, by its id."""
        return {
            each["Id"]: (
                each["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join("/xl", each["Target"])).lstrip("/"),
            )
            for name, _parent, each, _text in self._settings(
                "xl/_rels/workbook.xml.rels", _("list of sheets")
            )
            if name == "Relationship"
        }

    def _load_sheets(self, paths: dict[str, str]) -> None:
        present = set(self.archive.namelist())
        for name, _parent, each, _text in self._settings("xl/workbook.xml", _("list of sheets"), "sheets"):
            if name == "workbookPr" and each.get("date1904") in {"1", "true"}:
                self._epoch = CALENDAR_MAC_1904
            elif name == "sheet":
                part = next((value for key, value in each.items() if key.endswith(":id")), "")
                if paths.get(part) in present:
                    self.sheets.append(
                        Sheet(each["name"], paths[part], each.get("state", "visible") == "visible")
                    )

    def _load_formats(self, path: str) -> None:
        for name, parent, each, _text in self._settings(path, _("styles"), "cellXfs"):
            if (name, parent) == ("numFmt", "numFmts"):
                self._codes[int(each["numFmtId"])] = each["formatCode"][:_LONGEST_FORMAT]
            elif (name, parent) == ("xf", "cellXfs"):
                self._formats.append(int(each.get("numFmtId", 0)))
                if len(self._formats) > limits.MAX_CELL_FORMATS:
                    message = _(
                        "It has more than {:,} cell formats. Save the sheet as CSV, or clear its formats."
                    )
                    raise Unreadable("too_large", message.format(limits.MAX_CELL_FORMATS))

    def _load_texts(self, path: str) -> None:
        end = 0
        for name, parent, _attributes, text in elements(self.archive, path, self.effort, _("shared strings")):
            if is_text(name, parent):
                end += self._texts.write(unescape(text).encode(errors="replace"))
                if end - self._ends[-1] > 4 * limits.MAX_RECORD:  # a character has up to four bytes
                    message = _("A text in the workbook is longer than {:,} characters.")
                    raise Unreadable("too_long", message.format(limits.MAX_RECORD))
            elif name == "si":
                self._ends.append(end)

    def _settings(self, path: str, part: str, until: str = "") -> Iterator[Element]:
        """These parts are held in memory, so they have a limit of their own."""
        for count, element in enumerate(elements(self.archive, path, self.effort, part, until)):
            if count > limits.MAX_SETTINGS:
                message = _("It has more than {limit:,} entries in its {part}. Save the sheet as CSV.")
                raise Unreadable("too_large", message.format(limit=limits.MAX_SETTINGS, part=part))
            yield element


def is_text(name: str, parent: str) -> bool:
    """A text, or a run of one, but not the guide to its pronunciation."""
    return name == "t" and parent != "rPh"
