"""Writes the changes that a restore must not undo to the vault, ahead of the change itself.

The caller holds the lock on what it changes and has finished its checks: once `write` returns, the change
will happen, in this transaction or by replay. To keep a row as it last stood, see `records`.

An entry holds ids in the clear. A row is sealed under a vault key, and is forgotten with that key.
"""

import json
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from itertools import islice
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from django.db.models import Model

from governance.journal.columns import columns_of, row_from
from governance.models import AppliedEntry
from governance.tenancy import current_tenant_id
from governance.vault import keys
from governance.vault.cipher import key_id_of
from governance.vault.models import JournalEntry

M = TypeVar("M", bound=Model)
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


def write_row(kind: str, row: Model, key_id: UUID | None = None) -> None:
    """Journal a change together with its whole row. Give a person's key for a row that is about them."""
    write(kind, [row.pk], row=seal(columns_of(row), place(kind, row.pk), key_id))


def read_row(entry: JournalEntry, model: type[M]) -> M | None:
    """Return the row as it was journalled, unsaved, or None if it was forgotten or its key destroyed."""
    if "row" not in entry.facts:
        return None
    try:
        return row_from(model, unseal(entry.facts["row"], place(entry.kind, entry.target_id)))
    except keys.KeyDestroyed:
        return None


def forget_row(kind: str, row_id: UUID) -> None:
    """Take the row out of the journal. Its entries stay, since the main database has marks for them."""
    JournalEntry.objects.filter(kind=kind, target_id=row_id).update(facts={})


def seal(content: Any, bound_to: bytes, key_id: UUID | None = None) -> str:
    """Encrypt JSON for an entry's facts, by default under the tenant's key for records."""
    cipher = keys.cipher(key_id or keys.TenantKey.RECORDS.id(current_tenant_id()))
    return cipher.encrypt(json.dumps(content, default=str).encode(), bound_to).hex()


def unseal(sealed: str, bound_to: bytes) -> Any:
    stored = bytes.fromhex(sealed)
    return json.loads(keys.cipher(key_id_of(stored)).decrypt(stored, bound_to))


def place(kind: str, target_id: UUID) -> bytes:
    """Bind what is sealed to this, and it does not open in an entry of another kind or target."""
    return kind.encode() + target_id.bytes


def make_again(entry: JournalEntry) -> None:
    token = _replaying.set(True)
    try:
        REPLAYS[entry.kind](entry)
    finally:
        _replaying.reset(token)


def is_replaying() -> bool:
    return _replaying.get()


def batches(ids: Iterable[UUID]) -> Iterator[list[UUID]]:
    """Split the ids up, since a vault in SQLite takes only so many parameters in one query."""
    rest = iter(ids)
    while batch := list(islice(rest, _BATCH)):
        yield batch
