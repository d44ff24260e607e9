"""Writes the changes that a restore must not undo to the vault, ahead of the change itself.

The caller holds the lock on what it changes and has finished its checks: once `write` returns, the change
will happen, in this transaction or by replay. To keep a row as it last stood, see `journalled_records`.
"""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from itertools import islice
from typing import Any, NamedTuple
from uuid import UUID

from governance.models import AppliedEntry
from governance.tenancy import current_tenant_id
from governance.vault.models import JournalEntry

Replay = Callable[[JournalEntry], None]

REPLAYS: dict[str, Replay] = {}
_BATCH = 1000
_replaying = ContextVar("replaying", default=False)


class Change(NamedTuple):
    kind: str
    target_id: UUID
    facts: dict[str, Any]


class Conflicting(Exception):
    """An entry cannot be replayed, because another row in the database has taken its name or its place."""


def replays(kind: str) -> Callable[[Replay], Replay]:
    """Register how to make this kind of change again. The target may be gone, or changed already."""

    def register(replay: Replay) -> Replay:
        REPLAYS[kind] = replay
        return replay

    return register


def write(kind: str, target_ids: Iterable[UUID], **facts: Any) -> None:
    write_all(Change(kind, target, facts) for target in target_ids)


def write_all(changes: Iterable[Change]) -> None:
    entries = [
        JournalEntry(id=uuid.uuid4(), tenant_id=current_tenant_id(), **each._asdict()) for each in changes
    ]
    if unknown := {entry.kind for entry in entries} - REPLAYS.keys():
        raise LookupError(f"Nothing replays {unknown.pop()}.")
    # The marks go first: a sweep that sees an entry early then waits on its mark for this transaction.
    AppliedEntry.objects.bulk_create([AppliedEntry(entry_id=each.id) for each in entries], batch_size=_BATCH)
    JournalEntry.objects.bulk_create(entries, batch_size=_BATCH)


def make_again(entry: JournalEntry) -> None:
    token = _replaying.set(True)
    try:
        REPLAYS[entry.kind](entry)
    finally:
        _replaying.reset(token)


def is_replaying() -> bool:
    return _replaying.get()


def batches(ids: Iterable[UUID]) -> Iterator[list[UUID]]:
    """A vault in SQLite takes only so many parameters in one query."""
    rest = iter(ids)
    while batch := list(islice(rest, _BATCH)):
        yield batch
