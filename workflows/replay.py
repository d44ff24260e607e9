"""Applies the journal entries that the main database lacks, after a crash or a restore."""

from datetime import timedelta
from itertools import takewhile

from django.db.models import Q
from django.utils import timezone

from audit.log import Detail
from audit.vocabulary import Action
from governance import journal
from governance.actors import SystemActor
from governance.events import NewEvent, record_all
from governance.journal import records
from governance.models import AppliedEntry, Tenant
from governance.tenancy import in_tenant
from governance.vault.keys import KeyDestroyed
from governance.vault.models import JournalEntry

CONFLICTING = "conflicting"

_BATCH = 1000
# Positions are handed out before commit, so a recent entry may still have an earlier one on its way.
_SETTLED = timedelta(minutes=5)


def replay() -> None:
    """Replay what is unapplied. The bookmark is in the main database, so a restore turns it back too."""
    marked = AppliedEntry.objects.filter(is_bookmark=True)
    bookmark = JournalEntry.objects.filter(id__in=list(marked.values_list("entry_id", flat=True))).first()
    settled, cursor = bookmark, bookmark.position if bookmark else 0
    while entries := list(JournalEntry.objects.filter(position__gt=cursor).order_by("position")[:_BATCH]):
        applied = _applied(entries)
        for entry in entries:
            if entry.id not in applied:
                _apply(entry)
        old = list(takewhile(lambda entry: entry.created_at < timezone.now() - _SETTLED, entries))
        if old and cursor == (settled.position if settled else 0):
            settled = old[-1]
        cursor = entries[-1].position
    if settled and settled != bookmark:
        moved = Q(entry_id=settled.id)
        AppliedEntry.objects.filter(Q(is_bookmark=True) | moved).update(is_bookmark=moved)


def _applied(entries: list[JournalEntry]) -> set[object]:
    marks = AppliedEntry.objects.filter(entry_id__in=[entry.id for entry in entries])
    return set(marks.values_list("entry_id", flat=True))


def _apply(entry: JournalEntry) -> None:
    with in_tenant(entry.tenant_id):
        # If the entry's own transaction is still open, this waits for it and then finds its mark.
        _, unapplied = AppliedEntry.objects.get_or_create(entry_id=entry.id)
        if not unapplied or records.is_outdated(entry) or _overtaken(entry):
            return
        result = _make_again(entry)
        if Tenant.objects.filter(id=entry.tenant_id).exists():
            details: dict[str, Detail] = {"kind": entry.kind, "target_id": entry.target_id}
            replayed = NewEvent(Action.JOURNAL_REPLAYED, result=result, details=details)
            record_all(SystemActor(tenant_id=entry.tenant_id), [replayed])


def _make_again(entry: JournalEntry) -> str:
    try:
        with in_tenant(entry.tenant_id):
            if records.bring_back(Tenant, entry.tenant_id):
                journal.make_again(entry)
    except journal.Conflicting:
        return CONFLICTING
    except KeyDestroyed:
        # The vault is ahead of the entry: its person has been erased since, which a later entry repeats.
        return "key_destroyed"
    return "ok"


def _overtaken(entry: JournalEntry) -> bool:
    """Return whether a later change of this kind went through, which this entry must then not undo."""
    later = JournalEntry.objects.filter(
        kind=entry.kind, target_id=entry.target_id, position__gt=entry.position
    )
    return bool(_applied(list(later)))
