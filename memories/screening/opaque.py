"""Base64 that holds no text: a file, or the reasoning that a model's provider has encrypted.

A few thousand random characters now and then spell the start of a key. Redacting that protects nothing, and
the provider then refuses every later turn. Anyone can name a field, so a name alone is never enough.
"""

import base64
import re
from typing import Any

from memories.screening.text import find_secrets

# Of OpenAI, Anthropic and Google, as `field_names.name_of` spells them.
_SEALED = re.compile(r"encrypted (?:content|index)|(?:thought )?signatures?|fingerprint|data")
_RANDOM = re.compile(r"[A-Za-z0-9+/_-]{100,}+={0,2}")
# Words, hexadecimal and padding go on for this long without both cases. Random letters do not.
_REGULAR = re.compile(r"[^A-Z]{40}|[^a-z]{40}")
_FILE = re.compile(
    r"(?:data:[a-z]{1,20}/[a-z0-9.+-]{1,100};base64,)?+([A-Za-z0-9+/]{32})[A-Za-z0-9+/]{68,}+={0,2}"
)
# PNG, JPEG, GIF, WebP and WAV, PDF, MP3, Ogg, WebM, Office files, and MP4 and HEIC.
_FILE_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|%PDF-|ID3|\xff[\xf2\xf3\xfb]|OggS|\x1aE\xdf\xa3|PK\x03\x04|.{4}ftyp",
    re.DOTALL,
)
_LONGEST_KEY, _LONGEST_LABEL = 200, 24


def is_file(value: object) -> bool:
    match = _FILE.fullmatch(value) if isinstance(value, str) else None
    return bool(match and _FILE_START.match(base64.b64decode(match[1])))


def is_ciphertext(name: str, value: object) -> bool:
    """The Agents SDK gives several signatures as one text, with a line for each."""
    return (
        isinstance(value, str) and bool(_SEALED.fullmatch(name)) and all(map(_is_random, value.split("\n")))
    )


def without_files(data: Any) -> Any:
    """Return a copy of the JSON value for reading, with a mark in the place of each file."""
    if isinstance(data, dict):
        return {name: without_files(value) for name, value in data.items()}
    if isinstance(data, list):
        return [without_files(each) for each in data]
    return "[file]" if is_file(data) else data


def _is_random(line: str) -> bool:
    if not _RANDOM.fullmatch(line) or _REGULAR.search(line):
        return False
    # One that starts like a key, or does so after a short label, is simply a long key.
    return all(finding.start > _LONGEST_LABEL for finding in find_secrets(line[:_LONGEST_KEY]))
