"""Writes the changes that a restore must not undo to the vault, ahead of the change itself.

The caller holds the lock on what it changes and has finished its checks: once `write` returns, the change
will happen, in this transaction or by replay.
"""

import uuid
from collections.abc import Callable, Iterable
from typing import Any
from uuid import UUID

from governance.models import AppliedEntry
from governance.tenancy import current_tenant_id
from governance.vault.models import JournalEntry

Replay = Callable[[JournalEntry], None]

REPLAYS: dict[str, Replay] = {}


def replays(kind: str) -> Callable[[Replay], Replay]:
    """Register how to make this kind of change again. The target may be gone, or changed already."""

    def register(replay: Replay) -> Replay:
        REPLAYS[kind] = replay
        return replay

    return register


def write(kind: str, target_ids: Iterable[UUID], **facts: Any) -> None:
    if kind not in REPLAYS:
        raise LookupError(f"Nothing replays {kind}.")
    entries = [
        JournalEntry(id=uuid.uuid4(), tenant_id=current_tenant_id(), kind=kind, target_id=target, facts=facts)
        for target in target_ids
    ]
    # The marks go first: a sweep that sees an entry early then waits on its mark for this transaction.
    AppliedEntry.objects.bulk_create([AppliedEntry(entry_id=entry.id) for entry in entries], batch_size=1000)
    JournalEntry.objects.bulk_create(entries, batch_size=1000)
