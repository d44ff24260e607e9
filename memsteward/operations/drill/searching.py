"""Searches bytes as someone would who had the master key, the vault, and every file.

It knows nothing of tables or the inventory, so it cannot share their blind spots. Wherever a ciphertext of a
surviving key begins, in a live row, a dead one, the write-ahead log or a backup, it decrypts what follows.
That needs neither the row nor the ciphertext's length: without its tag, AES-GCM is AES in counter mode.
"""

import base64
import hmac
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from governance.vault import keys
from governance.vault.cipher import FORMAT

_HEADER, _NONCE = 17, 12
_FIRST_BLOCK = (2).to_bytes(4)
_LONGEST = 2 * 1024 * 1024
_DEPTH = 4  # a ciphertext in a ciphertext in an archive
_HEX = re.compile(rb"(?:[0-9a-f]{2})+")
_ZIP_ENTRY, _ZIP_HEADER = b"PK\x03\x04", 30


class Searcher:
    def __init__(self) -> None:
        """It takes the keys that are in the vault at this moment."""
        master = keys.master_cipher()
        self._keys = {
            FORMAT + key.id.bytes: hmac.digest(
                master.decrypt(bytes(key.wrapped), key.id.bytes), b"encrypt", "sha256"
            )
            for key in keys.living()
        }

    def count(self, data: bytes, *markers: str) -> list[int]:
        """Return how often each marker can be read."""
        forms = [spellings(marker) for marker in markers]
        totals = [0] * len(markers)
        for layer in self._layers(data, _DEPTH):
            totals = [total + sum(map(layer.count, each)) for total, each in zip(totals, forms, strict=True)]
        return totals

    def _layers(self, data: bytes, depth: int) -> Iterator[bytes]:
        yield data
        if depth:
            for inner in (*self._decrypted(data), *self._from_hex(data), *_unpacked(data)):
                yield from self._layers(inner, depth - 1)

    def _decrypted(self, data: bytes) -> Iterator[bytes]:
        starts = sorted(start for header in self._keys for start in _places(header, data))
        for start, end in zip(starts, [*starts[1:], len(data)], strict=False):
            stored = data[start : min(end, start + _LONGEST)]
            header, nonce, body = stored[:_HEADER], stored[_HEADER:][:_NONCE], stored[_HEADER + _NONCE :]
            if body:
                counter = modes.CTR(nonce + _FIRST_BLOCK)
                yield Cipher(algorithms.AES(self._keys[header]), counter).decryptor().update(body)

    def _from_hex(self, data: bytes) -> Iterator[bytes]:
        """The journal keeps its ciphertexts in JSON."""
        for header in self._keys:
            for start in _places(header.hex().encode(), data):
                if digits := _HEX.match(data, start):
                    yield bytes.fromhex(digits[0].decode())


def spellings(marker: str) -> list[bytes]:
    plain = marker.encode()
    # Base64 reads three ways, by what precedes it. The ends of each depend on the neighbours.
    encoded = (base64.b64encode(bytes(shift) + plain)[4:-4] for shift in range(3))
    return [plain, marker.encode("utf-16-le"), plain.hex().encode(), *encoded]


def tables_in(backup: Path) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(backup) as zipped:
        for name in zipped.namelist():
            yield name.removeprefix("tables/"), zipped.read(name)


def files_in(folder: Path) -> Iterator[tuple[Path, bytes]]:
    for path in sorted(folder.rglob("*")):
        with suppress(FileNotFoundError):  # Postgres removes files as it runs
            if path.is_file():
                yield path.relative_to(folder), path.read_bytes()


def _unpacked(data: bytes) -> Iterator[bytes]:
    """Yield the entries of any zip in the data, whole or not, and the data itself if it is gzip or zlib."""
    streams = [(0, zlib.MAX_WBITS | 32)]
    for start in _places(_ZIP_ENTRY, data):
        with suppress(struct.error):
            streams.append(
                (start + _ZIP_HEADER + sum(struct.unpack_from("<HH", data, start + 26)), -zlib.MAX_WBITS)
            )
    for start, kind in streams:
        with suppress(zlib.error):
            yield zlib.decompressobj(kind).decompress(memoryview(data)[start:])


def _places(needle: bytes, data: bytes) -> Iterator[int]:
    start = data.find(needle)
    while start >= 0:
        yield start
        start = data.find(needle, start + 1)
