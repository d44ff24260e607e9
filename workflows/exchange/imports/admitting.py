"""Puts rows through admission, with the source `import`, each of them once."""

from collections.abc import Callable, Sequence
from datetime import datetime

from governance.actions import action
from governance.actors import Actor, PersonActor
from governance.models.base import found
from governance.permissions import Permission
from governance.vocabulary import Source
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.lifecycle import restrictions
from memories.vocabulary import Kind, Outcome
from memories.writing import batches
from memories.writing.outcomes import Admission
from memories.writing.pipeline import Entry
from workflows.exchange.imports import ledger
from workflows.exchange.imports.files.rows import Row

KEPT = frozenset({Outcome.STORED, Outcome.PENDING_REVIEW, Outcome.PENDING_CONSENT})
_KINDS = frozenset(Kind.values)


@action(Permission.MEMORIES_WRITE)
def admit(actor: Actor, rows: Sequence[Row], since: datetime | None = None) -> list[Admission]:
    """Return what became of each row. A bad row is rejected, not raised. A few hundred make a good batch.

    `since` is when the import began, if this is one batch of several.
    """
    entries = through(batches.remember_all, actor, rows, since)
    pairs = list(zip(rows, entries, strict=True))
    for row, entry in pairs:
        admission = found(entry.admission)
        if row.paused and admission.outcome in KEPT:
            restrictions.set_paused(actor, found(admission.memory_id), True, alone=True)
    ledger.note(
        actor,
        (
            (entry.subject_id, row)
            for row, entry in pairs
            if entry.subject_id and found(entry.admission).outcome != Outcome.REJECTED
        ),
    )
    return [found(entry.admission) for entry in entries]


def through(
    batch: Callable[[Actor, Sequence[Entry]], None], actor: Actor, rows: Sequence[Row], since: datetime | None
) -> list[Entry]:
    """Reject the faulty rows, mark those imported before as duplicates, and pass the rest to `batch`."""
    entries = [_entry(row) for row in rows]
    if isinstance(actor, PersonActor):
        known = [False] * len(rows)  # a person who pastes a line again wants it back
    else:
        known = ledger.came_before(actor, rows, since or actor.started_at)
    for row, entry, is_known in zip(rows, entries, known, strict=True):
        if row.fault:
            entry.admission = batches.rejection(*row.fault)
        elif is_known:
            entry.admission = Admission(Outcome.DUPLICATE)
    batch(actor, [entry for entry in entries if entry.admission is None])
    return entries


def _entry(row: Row) -> Entry:
    draft = Draft(
        Content(row.text, row.value, row.key, row.tags, row.metadata, row.source_ref),
        Source.IMPORT,
        kind=Kind(row.kind) if row.kind in _KINDS else None,
        confidence=row.confidence,
        standing=row.standing,
        observed_at=row.observed_at,
        expires_at=row.expires_at,
    )
    return Entry(Address(subject=row.subject, purpose=row.purpose), draft)
