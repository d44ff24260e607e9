"""From bytes to text. Where two encodings are both likely, it asks: a wrong guess would be remembered."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from gettext import gettext as _
from typing import IO

from workflows.exchange.imports.files import limits
from workflows.exchange.imports.files.rows import Unreadable

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CHUNK = _SAMPLE = 65_536

# Windows' Western encoding is by far the likeliest. It is right unless it makes words that no one writes.
_WESTERN = "cp1252"
_WESTERN_ALPHABETS = ["àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíóúüñªº", "áâãàçéêíóôõúªº", "àèéìòù", "æøåäöé"]
_OTHER_ALPHABETS = {
    "cp1250": ["ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž"],
    "cp1254": ["çğıi̇öşüâî"],
    "cp1257": ["ąčęėįšųūž", "āčēģīķļņšūž"],
}
_PUNCTUATION = "\xa0\xad‘’‚“”„–—…•€£¥«»°©®™§·×½¼"
_ODD = re.compile(
    rf"[a-z][À-ÖØ-ÞŠŽŸŒ]|[A-Za-z][^\x00-\x7fÀ-ɏ{_PUNCTUATION}][A-Za-z]|[^\x00-\x7f{_PUNCTUATION}]{{4}}"
    r"|[A-Za-z][‚“”„•€£¥«»©§ƒˆ˜†‡‰‹›][A-Za-z]|[a-z][ƒˆ˜†‡‰¹¿]"
)
_OTHER_SCRIPTS = ["cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp950", "cp949"]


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
                yield line.lstrip("\ufeff")  # files that were joined keep their marks


def text_of(file: IO[bytes], encoding: str | None = None) -> Text:
    return Text(file, _known(encoding) if encoding else _recognised(file))


def _known(encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        message = _("There is no such encoding. Examples are utf-8, cp1252 and shift_jis.")
        raise Unreadable("encoding", message, "encoding") from None


def _recognised(file: IO[bytes]) -> str:
    file.seek(0)
    start = file.read(4096)
    if marked := next((name for mark, name in _MARKS.items() if start.startswith(mark)), None):
        return marked
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) < max(even, odd) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    if len(re.findall(rb"[\x00-\x08\x0e-\x1a]", start)) > max(4, len(start) / 20):
        raise Unreadable("unknown_format", _("It is not text, a workbook (xlsx) or a zip archive."))
    sample = b"\n".join(_lines_beyond_ascii(file))
    as_utf8 = sample.decode(errors="replace")
    broken, whole = as_utf8.count("\ufffd"), len(re.findall(r"[^\x00-\x7f\ufffd]", as_utf8))
    return "utf-8" if broken <= whole / 2 else _legacy(sample)


def _lines_beyond_ascii(file: IO[bytes]) -> list[bytes]:
    """Return the first lines that are more than ASCII, however far into the file they lie."""
    file.seek(0)
    lines: list[bytes] = []
    size = 0
    while size < _SAMPLE and (chunk := file.read(_CHUNK) + file.readline(_CHUNK)):
        if not chunk.isascii():
            found = [line for line in chunk.splitlines() if not line.isascii()]
            lines, size = lines + found, size + sum(map(len, found))
    return lines


def _legacy(sample: bytes) -> str:
    latin = {name: text for name in (_WESTERN, *_OTHER_ALPHABETS) if (text := _plausible(sample, name))}
    fitting = [name for name, each in _OTHER_ALPHABETS.items() if name in latin and _fits(latin[name], each)]
    rivals = [name for name in fitting if latin[name] != latin.get(_WESTERN)]
    if _WESTERN in latin and (not rivals or _fits(latin[_WESTERN], _WESTERN_ALPHABETS)):
        return _WESTERN
    if _WESTERN in latin:
        likely = [_WESTERN, *rivals]
    elif (mac := _plausible(sample, "mac_roman")) and _fits(mac, ["".join(_WESTERN_ALPHABETS)]):
        likely = ["mac_roman", *rivals]
    else:
        likely = rivals or _other_scripts(sample)
    if len(likely) == 1:
        return likely[0]
    message = _("It is not UTF-8, and its encoding is unclear. Save it as UTF-8, or name its encoding: %s?")
    raise Unreadable("ambiguous_encoding", message % ", ".join(likely or [_WESTERN]), "encoding")


def _plausible(sample: bytes, encoding: str) -> str | None:
    try:
        text = sample.decode(encoding)
    except UnicodeDecodeError:
        return None
    return text if len(_ODD.findall(text)) <= text.count("\n") / 50 else None


def _fits(text: str, alphabets: list[str]) -> bool:
    used = {each for each in set(text.lower()) if not each.isascii() and each not in _PUNCTUATION}
    return any(used <= set(alphabet) for alphabet in alphabets)


def _other_scripts(sample: bytes) -> list[str]:
    from charset_normalizer import from_bytes  # slow to import, and seldom needed

    # Without the ASCII around them, which reads the same in every one of these.
    words = b" ".join(re.findall(rb"(?:[\x80-\xff][\x40-\x7e]?)+", sample))
    matches = list(from_bytes(words, cp_isolation=_OTHER_SCRIPTS, preemptive_behaviour=False))
    best = matches[0] if matches else None
    if best and best.coherence > 0.3 and all(each.coherence < best.coherence - 0.1 for each in matches[1:]):
        return [best.encoding]
    return [each.encoding for each in matches]
