"""Signed notes with Ed25519, as in c2sp.org/signed-note: a text, an empty line, and lines of signatures."""

import base64
import re
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

MAX_SIGNATURES = 100
_ED25519 = b"\x01"
_KEY = re.compile(r"([^\s+]+)\+([0-9a-fA-F]{8})\+([A-Za-z0-9+/]{44})")
_SIGNATURE = re.compile(r"— ([^\s+]+) (\S+)")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]")


class Unverified(ValueError):
    """Something is malformed, or is not what was signed. The message says which, and is safe to show."""


@dataclass(frozen=True)
class Verifier:
    """The public half of a key. `str()` gives the form in which it is handed out."""

    name: str
    public_key: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _KEY.fullmatch(text.strip())
        if not match or (key := from_base64(match[3]))[:1] != _ED25519:
            raise Unverified("This is not a verifier key, which reads NAME+ID+KEY on one line.")
        verifier = cls(match[1], key[1:])
        if verifier.key_id.hex() != match[2].lower():
            raise Unverified("The verifier key is damaged: its id does not match the rest.")
        return verifier

    def __str__(self) -> str:
        return f"{self.name}+{self.key_id.hex()}+{to_base64(_ED25519 + self.public_key)}"

    @cached_property
    def key_id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + _ED25519 + self.public_key).digest()[:4]

    def open(self, note: str) -> str:
        """Return the note's text, if this key signed it. Other keys' signatures are passed over."""
        text, signatures = split(note)
        ours = [each[4:] for name, each in signatures if (name, each[:4]) == (self.name, self.key_id)]
        if not ours:
            raise Unverified("It has no signature of this key.")
        if not all(self.accepts(text, signature) for signature in ours):
            raise Unverified("Its signature does not match its text.")
        return text

    def accepts(self, text: str, signature: bytes) -> bool:
        try:
            Ed25519PublicKey.from_public_bytes(self.public_key).verify(signature, text.encode())
        except InvalidSignature:
            return False
        return True


class Signer:
    def __init__(self, name: str, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.verifier = Verifier(name, self._key.public_key().public_bytes_raw())

    def sign(self, text: str) -> str:
        """Return the note. Give each kind of text its own first line, so that none passes for another."""
        signature = to_base64(self.verifier.key_id + self.signature(text))
        return f"{text}\n— {self.verifier.name} {signature}\n"

    def signature(self, text: str) -> bytes:
        if not text.endswith("\n") or _CONTROL.search(text):
            raise ValueError("A note’s text ends in a newline, and has no other control character.")
        return self._key.sign(text.encode())


def split(note: str) -> tuple[str, list[tuple[str, bytes]]]:
    """Return a note's text and signatures, unchecked."""
    text, gap, rest = note.rpartition("\n\n")
    lines = [_SIGNATURE.fullmatch(line) for line in rest.split("\n")[:-1]]
    if (
        not (gap and rest.endswith("\n") and all(lines))
        or len(lines) > MAX_SIGNATURES
        or _CONTROL.search(note)
    ):
        raise Unverified(
            "It is not a signed note: a text, an empty line, and a signature that starts with —."
        )
    return f"{text}\n", [(line[1], from_base64(line[2])) for line in lines if line]


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def from_base64(text: object) -> bytes:
    try:
        if isinstance(text, str):
            return base64.b64decode(text, validate=True)
    except ValueError:
        pass
    raise Unverified("A value that should be base64 is not.")
