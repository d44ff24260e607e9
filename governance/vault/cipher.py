"""AES-256-GCM, and keyed digests that die with their key.

A ciphertext is: format (1 byte), key id (16), nonce (12), the encrypted data and its tag. The header and
the caller's `place` are authenticated, so a value moved to another row or column does not open.
"""

import hmac
import os
from uuid import UUID

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

FORMAT = b"\x01"
KEY_BYTES = 32
_HEADER = 17
_NONCE = 12


class Unreadable(Exception):
    """The ciphertext is damaged, out of place or under another key."""


class Cipher:
    def __init__(self, key_id: UUID, secret: bytes) -> None:
        self._header = FORMAT + key_id.bytes
        self._aes = AESGCM(hmac.digest(secret, b"encrypt", "sha256"))
        self._digest_key = hmac.digest(secret, b"digest", "sha256")

    def encrypt(self, plain: bytes, place: bytes) -> bytes:
        nonce = os.urandom(_NONCE)
        return self._header + nonce + self._aes.encrypt(nonce, plain, self._header + place)

    def decrypt(self, stored: bytes, place: bytes) -> bytes:
        header, nonce, data = stored[:_HEADER], stored[_HEADER : _HEADER + _NONCE], stored[_HEADER + _NONCE :]
        try:
            return self._aes.decrypt(nonce, data, header + place)
        except (InvalidTag, ValueError):
            raise Unreadable from None

    def digest(self, *parts: str) -> bytes:
        # Lengths keep ("ab", "c") apart from ("a", "bc").
        encoded = (part.encode(errors="surrogatepass") for part in parts)
        message = b"".join(len(part).to_bytes(8) + part for part in encoded)
        return hmac.digest(self._digest_key, message, "sha256")


def key_id_of(stored: bytes) -> UUID:
    if stored[:1] != FORMAT or len(stored) < _HEADER:
        raise Unreadable
    return UUID(bytes=stored[1:_HEADER])
