"""Follows one log entry by entry, and stops at the first that is not as it was signed."""

from dataclasses import dataclass, field
from typing import Any

from audit import records
from audit.checkpoints import Checkpoint
from audit.merkle import Frontier, Subtree, leaf_hash
from audit.notes import Unverified, Verifier
from audit.verifier.faults import Broken, Fault
from audit.verifier.lines import Entry, Retention, Signed


@dataclass
class Walk:
    key: Verifier
    origin: str
    follows: Checkpoint | None  # where the log before this one ends
    tree: Frontier = field(default_factory=Frontier)
    signed: Checkpoint | None = None
    _droppable: set[int] = field(default_factory=set)
    _first_unsigned: Entry | None = None

    def excuse(self, line: Retention) -> None:
        claims = records.claims_of(self.key, records.DROPPED, line.statement)
        if claims and claims["origin"] == self.origin:
            for first, last in claims["entries"]:
                self._droppable.update(range(max(first, self.tree.size), last + 1))

    def take(self, entry: Entry) -> dict[Subtree, bytes]:
        """Return the nodes that the entry completes."""
        if entry.index != self.tree.size:
            raise Broken(Fault.MISSING, self.origin, self.tree.size)
        if entry.event is None and entry.index not in self._droppable:
            raise Broken(Fault.DELETED, self.origin, entry.index, entry.event_id)
        check_hash(entry)
        if entry.index == 0 and _followed_by(entry.event) != (self.follows and self.follows.cited()):
            raise Broken(Fault.UNLINKED, self.origin, 0, entry.event_id)
        self._droppable.discard(entry.index)
        self._first_unsigned = self._first_unsigned or entry
        return self.tree.append(entry.hash)

    def check(self, line: Signed) -> None:
        first = self._first_unsigned
        index, event_id = (first.index, first.event_id) if first else (self.tree.size, "")
        try:
            checkpoint = Checkpoint.open(line.checkpoint, self.key)
        except Unverified:
            raise Broken(Fault.UNSIGNED, self.origin, index) from None
        if checkpoint.size > self.tree.size:
            raise Broken(Fault.MISSING, self.origin, self.tree.size)
        if checkpoint != Checkpoint(self.origin, self.tree.size, self.tree.root):
            raise Broken(Fault.REWRITTEN, self.origin, index, event_id, self.tree.size - 1)
        self.signed, self._first_unsigned = checkpoint, None

    def finish(self) -> Checkpoint:
        if self._first_unsigned or self.signed is None:
            raise Broken(Fault.UNSIGNED, self.origin, self.signed.size if self.signed else 0)
        return self.signed


def check_hash(entry: Entry) -> None:
    if entry.event is not None:
        hashed = leaf_hash(records.canonical(entry.event))
        if (hashed, entry.event.get("event_id")) != (entry.hash, entry.event_id):
            raise Broken(Fault.ALTERED, entry.origin, entry.index, entry.event_id)
    if entry.stamp != records.stamp(entry.origin, entry.index, entry.hash):
        raise Broken(Fault.MOVED, entry.origin, entry.index, entry.event_id)


def _followed_by(event: dict[str, Any] | None) -> object:
    match event:
        case {"action": records.RESTARTED, "details": {"follows": follows}}:
            return follows
    return None
