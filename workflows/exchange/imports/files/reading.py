"""Recognises a file by its content, never its name, and reads it one record at a time."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from gettext import gettext as _
from typing import IO

from workflows.exchange.imports.files import decoding, limits
from workflows.exchange.imports.files.formats import archives, delimited, json_items, pasted
from workflows.exchange.imports.files.options import Format, Options
from workflows.exchange.imports.files.rows import Record, TooMuchWork, Unreadable

_BYTES_TO_A_FILE = 4096  # opening one takes about as long as reading this many
_OTHER_PROGRAMS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "gzip",
    b"PAR1": "Parquet",
    b"SQLite format": "a SQLite database",
    b"{\\rtf": "rich text",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
}


@dataclass(frozen=True)
class Reading:
    format: Format
    records: Iterator[Record]
    encoding: str = ""


def read(file: IO[bytes], options: Options | None = None, *, quickly: bool = False) -> Reading:
    """The file has to be seekable. A fault in it may be raised here, or as the records are read.

    With `quickly`, a workbook or an archive that would take more than about a second raises `TooMuchWork`.
    """
    options = options or Options()
    file.seek(0)
    if not file.read(4).startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_text(file, options)
    with _unpacking():
        reading = _read_archive(file, options, quickly)
    return replace(reading, records=_unpacked(reading.records, quickly))


def _read_archive(file: IO[bytes], options: Options, quickly: bool) -> Reading:
    archive = archives.opened(file)
    if archives.is_workbook(archive):
        from workflows.exchange.imports.files.formats import xlsx  # openpyxl is slow to import

        steps = limits.MIN_STEPS + limits.STEPS_TO_A_BYTE * file.seek(0, os.SEEK_END)
        return Reading(Format.XLSX, xlsx.records(archive, options, limits.QUICK_STEPS if quickly else steps))
    if (
        quickly
        and sum(max(each.file_size, _BYTES_TO_A_FILE) for each in archive.infolist()) > limits.QUICK_BYTES
    ):
        message = _("It unpacks to more than %d MB, or to too many files.")
        raise TooMuchWork("too_large", message % (limits.QUICK_BYTES // limits.MEGABYTE))
    if member := archives.only_data_file(archive):
        return _read_text(archive.open(member), options)
    return Reading(Format.MARKDOWN, archives.markdown_records(archive, options))


def _read_text(file: IO[bytes], options: Options) -> Reading:
    file.seek(0)
    start = file.read(16)
    for mark, name in _OTHER_PROGRAMS.items():
        if start.startswith(mark):
            raise Unreadable("unknown_format", _("It is %s. Save it as CSV, xlsx or JSON.") % name)
    if options.format in {Format.XLSX, Format.MARKDOWN}:
        raise Unreadable("unknown_format", _("It is not a workbook or a zip archive."), "format")
    text = json_items.unquoted(decoding.text_of(file, options.encoding))
    head = text.head()
    if not head.strip():
        raise Unreadable("empty", _("It is empty."))
    if options.format in json_items.FORMATS or (not options.format and json_items.starts_like_json(head)):
        return Reading(*json_items.read(text, options), text.encoding)
    if not options.format and (line := json_items.line_of_json_in(head)):
        message = _("JSON begins on line %d. Remove what stands above it.") % line
        raise Unreadable("malformed_json", message)
    if options.format != Format.LIST and (separator := delimited.separator_in(head, options)):
        format = Format.TSV if separator == "\t" else Format.CSV
        return Reading(format, delimited.records(text, separator, options), text.encoding)
    return Reading(Format.LIST, pasted.records(text.lines()), text.encoding)


def _unpacked(records: Iterator[Record], quickly: bool) -> Iterator[Record]:
    cells = 0
    with _unpacking():
        for record in records:
            # A short row still gets a cell for each of the table's columns.
            if quickly and (cells := cells + len(record.cells)) > limits.QUICK_STEPS:
                raise TooMuchWork("too_large", _("It has more than {:,} cells.").format(limits.QUICK_STEPS))
            yield record


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError):
        raise Unreadable("damaged", _("The archive or workbook is damaged or cut short.")) from None
