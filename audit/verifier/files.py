"""Reads evidence as it arrives: mailed, zipped, or saved again by an editor or by PowerShell."""

import codecs
import gzip
import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from audit.notes import Unverified
from audit.verifier import lines

EVENTS_IN_PACK = "events.jsonl"
MAX_LINE = 16 * 1024 * 1024  # characters; the same bounds a file that is read whole
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# A note's dash, after Windows has read UTF-8 in a code page, or has saved it in one.
_MANGLED_DASHES = ("â€”", "ΓÇö", "ÔÇö", "â\x80\x94", "\ufffd")


class Unreadable(Exception):
    """The file could not be checked at all."""


@contextmanager
def opened(path: Path) -> Iterator[Iterator[str]]:
    """Give the lines of a file, of a gzipped file, or of the events in an evidence pack."""
    try:
        with ExitStack() as stack:
            data = _unpacked(path / EVENTS_IN_PACK if path.is_dir() else path, stack)
            yield _lines(stack.enter_context(io.TextIOWrapper(data, _encoding(data), errors="replace")))
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise Unreadable(f"{path} is a damaged archive. Download it again.") from None


def whole(text: Iterable[str]) -> str:
    """Return a note or a document, without the spaces and empty lines that have gathered around it."""
    kept, size = [], 0
    for line in text:
        if (size := size + len(line)) > MAX_LINE:
            raise Unreadable("This is too long for a key, a checkpoint, a proof or a receipt.")
        dash, space, rest = line.strip().partition(" ")
        kept.append(("—" if dash in _MANGLED_DASHES else dash) + space + rest)
    return "\n".join(kept).strip() + "\n"


def export_lines(text: Iterable[str]) -> Iterator[lines.Line]:
    for number, line in enumerate(text, 1):
        if line.strip():
            try:
                yield lines.parse(from_json(line))
            except Unverified as error:
                raise Unverified(f"Line {number}: {error}") from None


def from_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        message = error if isinstance(error, Unverified) else "It is not JSON, or has been cut short."
        raise Unverified(message) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Readers differ on which of two values they take, so one could be shown and the other verified."""
    if len(value := dict(pairs)) < len(pairs):
        raise Unverified("It gives one name two values.")
    return value


def _unpacked(path: Path, stack: ExitStack) -> IO[bytes]:
    file = stack.enter_context(path.open("rb"))
    if file.peek(2).startswith(b"\x1f\x8b"):
        return stack.enter_context(io.BufferedReader(gzip.GzipFile(fileobj=file)))
    if not file.peek(2).startswith(b"PK"):
        return file
    archive = stack.enter_context(zipfile.ZipFile(file))
    members = [
        each for each in archive.infolist() if each.filename.endswith(".jsonl") and "/._" not in each.filename
    ]
    if len(members) != 1 or members[0].flag_bits & 1:
        raise Unreadable(f"{path} should hold one .jsonl file, without a password. Unpack it first.")
    return stack.enter_context(archive.open(members[0]))


def _encoding(data: Any) -> str:
    start = data.peek(4)[:4]
    unmarked = "utf-16-le" if start[1:2] == b"\0" else "utf-16-be" if start[:1] == b"\0" else "utf-8-sig"
    return next((name for mark, name in _MARKS.items() if start.startswith(mark)), unmarked)


def _lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise Unreadable(f"A line is longer than {MAX_LINE:,} characters.")
        yield line.rstrip("\x1a")  # the mark with which DOS tools end a file
