"""From bytes to text. Where the encoding is in doubt it asks, since a wrong guess would be remembered."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from gettext import gettext as _
from itertools import islice
from typing import IO

from workflows.exchange.imports.files import limits
from workflows.exchange.imports.files.rows import Unreadable

_SAMPLE = 65_536
_WESTERN = "cp1252"
# What Windows, Excel and Macs save. Among all that Python knows, rare ones would often win by chance.
_ENCODINGS = [
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", _WESTERN, "cp1250", "cp1251", "cp1253"),
    *("cp1254", "cp1255", "cp1256", "cp1257", "cp932", "cp949", "cp950", "gb18030", "koi8_r", "mac_roman"),
]
_CHAOS_MARGIN = 0.05  # charset-normalizer's scores that differ by less do not tell two encodings apart
_RIVAL_SHARE = 0.6  # of chardet's best confidence


@dataclass(frozen=True)
class Text:
    """A file of text, which can be read from its start any number of times."""

    file: IO[bytes]
    encoding: str

    @contextmanager
    def opened(self) -> Iterator[io.TextIOWrapper]:
        self.file.seek(0)
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        # A byte that is no character spoils its own row, which is then refused, and not the file.
        stream = io.TextIOWrapper(self.file, encoding, errors="replace")
        try:
            yield stream
        except UnicodeError:
            raise Unreadable("encoding", _("It is not in %s.") % self.encoding, "encoding") from None
        finally:
            if not self.file.closed:
                stream.detach()

    def head(self) -> str:
        with self.opened() as stream:
            return stream.read(_SAMPLE)

    def lines(self) -> Iterator[str]:
        with self.opened() as stream:
            for number, line in enumerate(iter(lambda: stream.readline(limits.MAX_RECORD + 1), ""), 1):
                if len(line) > limits.MAX_RECORD:
                    raise limits.too_long(number)
                yield line.lstrip("\ufeff")  # files that were joined keep their byte order marks


def text_of(file: IO[bytes], encoding: str | None = None) -> Text:
    return Text(file, _known(encoding) if encoding else _detected(file))


def _known(encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        message = _("There is no such encoding. Examples are utf-8, cp1252 and shift_jis.")
        raise Unreadable("encoding", message, "encoding") from None


def _detected(file: IO[bytes]) -> str:
    sample = _sample(file)
    if _is_utf8(sample):
        return "utf-8"
    import chardet  # these two are slow to import, and seldom needed
    from charset_normalizer import from_bytes

    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    likely = {_known(name): each["confidence"] for each in guesses if (name := each["encoding"])}
    if not likely:
        message = _("It is not text in a common encoding, a workbook (xlsx) or a zip archive.")
        raise Unreadable("unknown_format", message)
    best, *rivals = (name for name, sure in likely.items() if sure >= max(likely.values()) * _RIVAL_SHARE)
    if best.startswith("utf"):
        return best
    # Only chardet tells Latin code pages apart, and only charset-normalizer notices a few words of another
    # script among English ones. So both must agree and, unless it is the commonest, chardet have no rival.
    text = sample.decode(best, "replace")
    matches = list(from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False))
    tidy = {str(each) for each in matches if each.chaos <= matches[0].chaos + _CHAOS_MARGIN}
    if text in tidy:
        if text == sample.decode(_WESTERN, "replace"):
            return _WESTERN
        if (tidy - {text}).isdisjoint(sample.decode(name, "replace") for name in rivals):
            return best
    message = _("It is not UTF-8, and its encoding is unclear. Save it as UTF-8, or name its encoding: %s?")
    named = dict.fromkeys([best, *rivals, *(_known(each.encoding) for each in matches[:1])])
    raise Unreadable("ambiguous_encoding", message % ", ".join(named), "encoding")


def _sample(file: IO[bytes]) -> bytes:
    """Return the first lines that are more than ASCII, however far into the file they lie."""
    file.seek(0)
    if b"\0" in (head := file.read(_SAMPLE)):
        return head  # UTF-16 cannot be split into lines before it is decoded
    file.seek(0)
    lines = iter(lambda: file.readline(4096), b"")
    return b"".join(islice((line for line in lines if not line.isascii()), 200))


def _is_utf8(sample: bytes) -> bool:
    """The library rules UTF-8 out for one damaged byte, and would then garble every other row."""
    text = sample.decode(errors="replace")
    whole = len(text) - len(text.encode("ascii", "ignore")) - text.count("\ufffd")
    return sample.startswith(codecs.BOM_UTF8) or text.count("\ufffd") + text.count("\0") <= whole / 2
