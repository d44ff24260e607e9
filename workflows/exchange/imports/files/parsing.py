"""Reads a whole file once, into pages, so that it is known to be sound before any of it is kept."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from gettext import gettext as _
from typing import IO, Any

from workflows.exchange.imports.files import limits, reading
from workflows.exchange.imports.files.options import Format, Options
from workflows.exchange.imports.files.rows import Fault, Record, Unreadable
from workflows.exchange.imports.files.spool import spool
from workflows.exchange.imports.files.survey import Survey

PAGE_ROWS = 250  # one batch: enough to share its queries, and few enough to hold its people's locks briefly


@dataclass(frozen=True, repr=False)
class Parsed:
    format: Format
    encoding: str
    survey: Survey
    file: IO[bytes]

    def pages(self) -> Iterator[list[Record]]:
        self.file.seek(0)
        return (records_from(json.loads(line)) for line in self.file)


@contextmanager
def parsed(file: IO[bytes], options: Options | None = None, *, quickly: bool = False) -> Iterator[Parsed]:
    source, survey = reading.read(file, options, quickly=quickly), Survey()
    with spool() as pages:
        for page in _pages(survey.watching(source.records)):
            pages.write(page.encode())
        if not survey.rows:
            raise Unreadable("empty", _("It has no rows to import."))
        yield Parsed(source.format, source.encoding, survey, pages)


def records_from(page: Iterable[Any]) -> list[Record]:
    return [Record(number, cells, fault and Fault(*fault)) for number, cells, fault in page]


def _pages(records: Iterable[Record]) -> Iterator[str]:
    page: list[str] = []
    size = total = 0
    for record in records:
        page.append(json.dumps(record))
        size += len(page[-1])
        if len(page) == PAGE_ROWS or size > limits.MEGABYTE:
            yield f"[{','.join(page)}]\n"
            page, size, total = [], 0, total + size
        # A workbook or a wrapper can repeat one long text on every row.
        if total > limits.MAX_PARSED:
            message = _("Its rows come to more than %d MB. Split it.") % (
                limits.MAX_PARSED // limits.MEGABYTE
            )
            raise Unreadable("too_large", message)
    if page:
        yield f"[{','.join(page)}]\n"
