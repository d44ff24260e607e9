"""The lines of a verifiable export, one JSON object each. docs/audit.md describes the format."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from audit.notes import Unverified, from_base64, to_base64
from audit.records import canonical

FORMAT = "memsteward-audit-v1"
EXPORT = "export"  # the kind of statement that ends one


@dataclass(frozen=True)
class Header:
    key: str  # only to tell a reader who has the wrong one
    whole: bool  # every entry in order, or else a selection in which each has its own proof
    exported_at: str
    about: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        return {"type": "header", "format": FORMAT, **vars(self)}


@dataclass(frozen=True)
class Entry:
    origin: str
    index: int
    event_id: str
    hash: bytes
    stamp: str
    event: dict[str, Any] | None  # None once it is gone
    proof: Sequence[bytes] | None = None

    def as_json(self) -> dict[str, Any]:
        proof = {} if self.proof is None else {"proof": [to_base64(each) for each in self.proof]}
        place = {"origin": self.origin, "index": self.index, "event_id": self.event_id}
        sealed = {"hash": to_base64(self.hash), "stamp": self.stamp}
        return {"type": "entry", **place, "event": self.event, **sealed, **proof}


@dataclass(frozen=True)
class Signed:
    checkpoint: str

    def as_json(self) -> dict[str, Any]:
        return {"type": "checkpoint", "checkpoint": self.checkpoint}


@dataclass(frozen=True)
class Retention:
    """Says which of the entries that follow have lost their events to retention."""

    statement: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        return {"type": "retention", "statement": self.statement}


@dataclass(frozen=True)
class End:
    statement: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        return {"type": "end", "statement": self.statement}


Line = Header | Entry | Signed | Retention | End


def parse(value: object) -> Line:
    match value:
        case {
            "type": "entry",
            "origin": str(origin),
            "index": int(index),
            "event_id": str(event_id),
            "event": dict() | None as event,
            "hash": hashed,
            "stamp": str(stamp),
            **rest,
        } if isinstance(path := rest.get("proof", []), list):
            proof = [from_base64(each) for each in path] if "proof" in rest else None
            return Entry(origin, index, event_id, from_base64(hashed), stamp, event, proof)
        case {"type": "checkpoint", "checkpoint": str(checkpoint)}:
            return Signed(checkpoint)
        case {"type": "retention", "statement": dict(statement)}:
            return Retention(statement)
        case {"type": "end", "statement": dict(statement)}:
            return End(statement)
        case {"type": "header", "format": name} if name != FORMAT:
            raise Unverified(f"This version reads only the format {FORMAT}. Use a newer Memsteward.")
        case {
            "type": "header",
            "key": str(key),
            "whole": bool(whole),
            "exported_at": str(moment),
            "about": dict(about),
        }:
            return Header(key, whole, moment, about)
    raise Unverified("A field is missing or of the wrong kind: this line is not as an export writes it.")


class Manifest:
    """A digest of an export's lines, which the last one signs. An entry's hash stands for its event."""

    def __init__(self) -> None:
        self._digest = sha256()

    def add(self, line: Line) -> None:
        if isinstance(line, Entry):
            place = f"{line.origin} {line.index} {line.event_id} {line.event is None} {line.hash.hex()}\n"
            self._digest.update(place.encode(errors="replace"))
        else:
            self._digest.update(canonical(line.as_json()) + b"\n")

    @property
    def claims(self) -> dict[str, str]:
        return {"manifest": self._digest.hexdigest()}
