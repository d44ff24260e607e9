"""A temporary file for what is too large for memory and too private for a disk."""

import io
import os
import tempfile
from typing import Any, BinaryIO, cast

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

_BLOCK = 16


def spool() -> BinaryIO:
    """Return an empty file to write once, and then to read in any order. Its key is only in this process."""
    return cast(BinaryIO, io.BufferedRandom(_Scrambled()))


class _Scrambled(io.RawIOBase):
    """AES in counter mode, which can start at any position."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._key = algorithms.AES(os.urandom(32))

    def readinto(self, buffer: Any) -> int:
        position = self._file.tell()
        data = self._file.read(len(buffer))
        buffer[: len(data)] = self._crypt(data, position)
        return len(data)

    def write(self, data: Any) -> int:
        return self._file.write(self._crypt(bytes(data), self._file.tell()))

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def close(self) -> None:
        super().close()
        self._file.close()

    def readable(self) -> bool:
        return True

    writable = seekable = readable

    def _crypt(self, data: bytes, position: int) -> bytes:
        block, offset = divmod(position, _BLOCK)
        stream = Cipher(self._key, modes.CTR(block.to_bytes(_BLOCK))).encryptor()
        return stream.update(bytes(offset) + data)[offset:]
