"""Brings back someone who was first seen after the backup, so that their choices have a person to bind.

Most people never make a journalled change, so they enter the journal with their first one.
"""

from uuid import UUID

from governance import journal
from governance.db.locks import lock_name
from governance.models import Owner, Subject
from governance.vault.models import JournalEntry
from governance.vocabulary import Scope

_KNOWN = "subject.known"


def keep(subject_id: UUID) -> None:
    """Call this ahead of an entry that would mean nothing without the person, while they are locked."""
    if not JournalEntry.objects.filter(kind=_KNOWN, target_id=subject_id).exists():
        journal.write_row(_KNOWN, Subject.objects.get(id=subject_id), subject_id)


@journal.replays(_KNOWN)
def _know_again(entry: JournalEntry) -> None:
    subject = journal.read_row(entry, Subject)
    if subject is None:
        return
    lock_name(bytes(subject.lookup))
    # Their first write may have failed after this entry, and a second have made them under another id.
    known = Subject.objects.filter(lookup=subject.lookup, erased_at=None).exists()
    if not known and not Owner.objects.filter(id=subject.id).exists():
        Owner.objects.create(id=subject.id, scope=Scope.USER, created_at=subject.created_at)
        subject.save(force_insert=True)
