"""How much an import takes. Each limit is checked as the file is read, before anything is imported."""

from gettext import gettext as _

from workflows.exchange.imports.files.rows import Unreadable

MEGABYTE = 1024 * 1024
MAX_UPLOAD = 100 * MEGABYTE  # the command takes a file of any size
MAX_UNPACKED = 500 * MEGABYTE
MAX_PARSED = 1000 * MEGABYTE
MAX_EXPANSION = 200  # times an archive's own size
MAX_FILES = 10_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_RECORD = 1_000_000  # characters in one line or JSON item
MAX_QUOTED = 25 * MEGABYTE  # characters of JSON inside a JSON string, which is decoded in memory
MAX_CELL = 131_072  # characters; the csv module's own limit
MAX_CELL_FORMATS = 65_490  # Excel's own limit
MAX_SETTINGS = 300_000  # elements in a workbook's styles, or in its list of sheets
MAX_SHEETS = 100  # that are looked into, when none is named
# Of reading a workbook: see `xml_parts.Effort`. Real ones take a few steps for each byte of the file.
MIN_STEPS, STEPS_TO_A_BYTE = 2_000_000, 20
# What can be read while a web request waits.
QUICK_STEPS = 500_000
QUICK_BYTES = 2 * MEGABYTE


def too_many_rows() -> Unreadable:
    return Unreadable("too_many_rows", _("It has more than {:,} rows. Split it.").format(MAX_ROWS))


def too_long(line: int) -> Unreadable:
    message = _("What begins on line {line} is longer than {limit:,} characters.")
    return Unreadable("too_long", message.format(line=line, limit=MAX_RECORD))
