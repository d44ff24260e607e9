"""Brings holds back after a restore, under their own ids. No job runs until the newest is back."""

from uuid import UUID

from governance import journal
from governance.actors import SystemActor
from governance.journal import people
from governance.models import Hold
from governance.people import holds, owners
from governance.tenancy import within
from governance.vault.models import JournalEntry
from memories.lifecycle import purging
from memories.versions import held

_SURVEYED, _CHANGED = "hold.surveyed", "hold.changed"


def placed(hold: Hold) -> None:
    if hold.is_on_a_person:
        for subject_id in hold.subject_ids:
            people.keep(subject_id)
        deleted: list[UUID] = []
        for home in held.homes():
            with within(home):
                deleted += held.kept_by(hold).filter(deleted_at__isnull=False).values_list("id", flat=True)
        subject_ids = list(map(str, hold.subject_ids))
        journal.write(_SURVEYED, [hold.id], subject_ids=subject_ids, deleted=list(map(str, deleted)))
    journal.write_row(holds.PLACED, hold)


def changed(hold: Hold) -> None:
    journal.write_row(_CHANGED, hold)


@journal.replays(_SURVEYED)
def _purge_what_was_gone_before(entry: JournalEntry) -> None:
    """A restore brings back text that was removed before the hold came. The hold must not keep that."""
    subject_ids = entry.facts["subject_ids"]
    owners.lock_all(subject_ids)
    theirs = held.kept_by(Hold(subject_ids=subject_ids)).filter(deleted_at__isnull=False)
    for home in held.homes():
        with within(home):
            gone = purging.unpurged().filter(id__in=theirs).exclude(id__in=entry.facts["deleted"])
            while purging.purge_batch(SystemActor(tenant_id=entry.tenant_id), gone).remaining:
                pass


@journal.replays(holds.PLACED)
def _place_again(entry: JournalEntry) -> None:
    if hold := journal.read_row(entry, Hold):
        Hold.objects.bulk_create([hold], ignore_conflicts=True)


@journal.replays(_CHANGED)
def _change_again(entry: JournalEntry) -> None:
    then = journal.read_row(entry, Hold)
    if then and Hold.objects.filter(id=then.id).exists():
        then._state.adding = False
        then.save(update_fields=["matter", "owner_id", "review_on"])
