"""Checkpoints, as in c2sp.org/tlog-checkpoint: a signed note that commits to a log's size and root."""

import re
from dataclasses import dataclass
from typing import Self

from audit import notes
from audit.merkle import HASH_BYTES
from audit.notes import Signer, Unverified, Verifier

_TEXT = re.compile(r"(.+)\n(0|[1-9][0-9]{0,18})\n(\S+)\n(?:.+\n)*")


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes

    @classmethod
    def open(cls, note: str, key: Verifier) -> Self:
        return cls._parse(key.open(note))

    @classmethod
    def unchecked(cls, note: str) -> Self:
        return cls._parse(notes.split(note)[0])

    @classmethod
    def _parse(cls, text: str) -> Self:
        match = _TEXT.fullmatch(text)
        if not match or len(root := notes.from_base64(match[3])) != HASH_BYTES:
            raise Unverified("It is not a checkpoint, whose three lines are an origin, a size and a root.")
        return cls(match[1], int(match[2]), root)

    def signed(self, signer: Signer) -> str:
        return signer.sign(f"{self.origin}\n{self.size}\n{notes.to_base64(self.root)}\n")

    def cited(self) -> dict[str, str | int]:
        """Return it in the codes that an event may hold."""
        return {"origin": self.origin, "size": self.size, "root": self.root.hex()}
