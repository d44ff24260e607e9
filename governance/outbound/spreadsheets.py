"""CSV that a spreadsheet opens as text, in whichever language, and never runs."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

# A spreadsheet may pass over spaces and invisible characters before it looks for a formula.
_FORMULA = re.compile(r"[\s\x00-\x1f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]*[=+\-@]")
# Where the list separator is a semicolon or a tab, one inside a cell starts another cell, quoted or not.
_OTHER_SEPARATOR = re.compile(r'([;\t\r\n]["\s]{0,16})')
_CHUNK = 64 * 1024


def csv_chunks(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    """Yield the file in pieces, reading rows only as they are needed."""
    text = io.StringIO()
    writer = csv.writer(text)
    yield codecs.BOM_UTF8  # without it, Excel guesses the encoding
    writer.writerow(map(as_text, columns))
    for row in rows:
        writer.writerow(map(as_text, row))
        if text.tell() >= _CHUNK:
            yield text.getvalue().encode(errors="replace")
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode(errors="replace")


def as_text(value: object) -> str:
    """Return a cell, with an apostrophe ahead of whatever starts like a formula."""
    match value:
        case None:
            return ""
        case int() | float():
            return str(value)
        case date():
            return value.isoformat()
    return "".join(map(_defused, _OTHER_SEPARATOR.split(str(value))))


def _defused(part: str) -> str:
    return f"'{part}" if _FORMULA.match(unicodedata.normalize("NFKC", part)) else part
