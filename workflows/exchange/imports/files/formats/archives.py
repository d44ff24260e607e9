"""Zip archives: a workbook, one file that was packed to be sent, or a folder of Markdown."""

import os
from collections.abc import Iterator
from gettext import gettext as _
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from workflows.exchange.imports.files import decoding, limits
from workflows.exchange.imports.files.formats import letta, pasted
from workflows.exchange.imports.files.options import Options
from workflows.exchange.imports.files.rows import Record, Unreadable
from workflows.exchange.imports.files.spool import spool

_DATA = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".af", ".txt"}
_MARKDOWN = {".md", ".markdown"}
_ENTRY = b"PK\x01\x02"
_ALWAYS_ALLOWED = 10 * limits.MEGABYTE


def opened(file: IO[bytes]) -> ZipFile:
    """Reading stops at the size that the archive states, so the stated sizes can be trusted."""
    # Listing a million files would take seconds, so the marks of their entries are counted first.
    file.seek(0)
    if sum(chunk.count(_ENTRY) for chunk in iter(lambda: file.read(limits.MEGABYTE), b"")) > limits.MAX_FILES:
        raise _too_large()
    size, archive = file.seek(0, os.SEEK_END), ZipFile(file)
    members = archive.infolist()
    allowed = min(limits.MAX_UNPACKED, max(_ALWAYS_ALLOWED, size * limits.MAX_EXPANSION))
    if len(members) > limits.MAX_FILES or sum(member.file_size for member in members) > allowed:
        raise _too_large()
    # zipfile unpacks a piece of bzip2 or LZMA whole, whatever size was stated.
    if any(member.compress_type not in {ZIP_STORED, ZIP_DEFLATED} for member in members):
        raise Unreadable("unknown_format", _("The archive is not compressed with Deflate. Unpack it first."))
    if any(member.flag_bits & 1 for member in members):
        raise Unreadable("unknown_format", _("The archive has a password. Unpack it first."))
    return archive


def _too_large() -> Unreadable:
    message = _("It unpacks to more than {size} MB, {times} times its size or {files:,} files.").format(
        size=limits.MAX_UNPACKED // limits.MEGABYTE, times=limits.MAX_EXPANSION, files=limits.MAX_FILES
    )
    return Unreadable("too_large", message)


def is_workbook(archive: ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def only_data_file(archive: ZipFile) -> ZipInfo | None:
    """Return the one file to read, or None for a folder of Markdown."""
    data, notes = _members(archive, _DATA), _members(archive, _MARKDOWN)
    if len(data) == 1 and all(PurePosixPath(each.filename).stem.lower() == "readme" for each in notes):
        return data[0]
    if not notes:
        message = _("An archive has to be an xlsx workbook, or hold Markdown or one file of CSV or JSON.")
        raise Unreadable("unknown_format", message)
    return None


def markdown_records(archive: ZipFile, options: Options) -> Iterator[Record]:
    numbers = count(1)
    for member in _members(archive, _MARKDOWN):
        if letta.is_about_the_person(PurePosixPath(member.filename)):
            with archive.open(member) as file:
                for record in pasted.records(decoding.text_of(file, options.encoding).lines()):
                    yield record._replace(number=next(numbers))


def packed(folder: Path) -> BinaryIO:
    """Return a folder's Markdown as an archive, which is how it would be uploaded."""
    file = spool()
    # A spool is written once. Without `seek`, zipfile does not go back to fill in sizes.
    with ZipFile(_Forward(file), "w", strict_timestamps=False) as archive:  # type: ignore[call-overload]
        for path in folder.rglob("*"):
            if path.suffix.lower() in _MARKDOWN and path.is_file():
                archive.write(path, path.relative_to(folder))
    return file


class _Forward:
    def __init__(self, file: BinaryIO) -> None:
        self.write, self.flush = file.write, file.flush


def _members(archive: ZipFile, suffixes: set[str]) -> list[ZipInfo]:
    def is_wanted(path: PurePosixPath) -> bool:
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
        return path.suffix.lower() in suffixes and not is_hidden

    wanted = (each for each in archive.infolist() if is_wanted(PurePosixPath(each.filename)))
    return sorted(wanted, key=lambda each: each.filename)
