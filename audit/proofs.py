"""Proofs as they are handed out: documents that need only the verifier key to be checked."""

import json
from dataclasses import dataclass
from typing import Any, Self

from audit import merkle
from audit.checkpoints import Checkpoint
from audit.notes import Unverified, Verifier, from_base64, to_base64


@dataclass(frozen=True)
class Inclusion:
    """That an event is in the log."""

    leaf: bytes  # the event's RFC 8785 JSON
    index: int
    hashes: list[bytes]
    checkpoint: str

    @classmethod
    def from_json(cls, document: object) -> Self:
        match document:
            case {"leaf": leaf, "index": int(index), "hashes": list(hashes), "checkpoint": str(checkpoint)}:
                return cls(from_base64(leaf), index, [from_base64(each) for each in hashes], checkpoint)
        raise Unverified("It is not an event’s proof, which has leaf, index, hashes and checkpoint.")

    def as_json(self) -> dict[str, Any]:
        return {
            "leaf": to_base64(self.leaf),
            "index": self.index,
            "hashes": [to_base64(each) for each in self.hashes],
            "checkpoint": self.checkpoint,
        }

    def verify(self, key: Verifier) -> dict[str, Any]:
        """Return the event, if it is proven."""
        signed, leaf = Checkpoint.open(self.checkpoint, key), merkle.leaf_hash(self.leaf)
        if not merkle.proves_inclusion(leaf, self.index, signed.size, self.hashes, signed.root):
            raise Unverified("The proof does not lead from the event to the signed root.")
        event: dict[str, Any] = json.loads(self.leaf)
        return event


@dataclass(frozen=True)
class Consistency:
    """That the log has only grown since it had `old_size` entries."""

    old_size: int
    hashes: list[bytes]
    checkpoint: str

    @classmethod
    def from_json(cls, document: object) -> Self:
        match document:
            case {"old_size": int(old_size), "hashes": list(hashes), "checkpoint": str(checkpoint)}:
                return cls(old_size, [from_base64(each) for each in hashes], checkpoint)
        raise Unverified("It is not a consistency proof, which has old_size, hashes and checkpoint.")

    def as_json(self) -> dict[str, Any]:
        hashes = [to_base64(each) for each in self.hashes]
        return {"old_size": self.old_size, "hashes": hashes, "checkpoint": self.checkpoint}

    def verify(self, key: Verifier, older: Checkpoint) -> Checkpoint:
        """Return the newer checkpoint, if it extends the older."""
        newer = Checkpoint.open(self.checkpoint, key)
        if (older.origin, older.size) != (newer.origin, self.old_size):
            raise Unverified(f"The proof does not start from {older.size} entries of {older.origin}.")
        if not merkle.proves_consistency(older.size, older.root, newer.size, newer.root, self.hashes):
            raise Unverified("The log does not extend the older checkpoint: it has been rewritten.")
        return newer
