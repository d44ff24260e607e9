"""Releasing a hold. Whatever it alone has kept from deletion, expiry or erasure then goes."""

from uuid import UUID

from django.utils import timezone

from audit.vocabulary import Action
from governance import jobs, journalled_rows
from governance.acting import action
from governance.actors import Actor, StaffActor, SystemActor
from governance.events import record
from governance.journal import replays
from governance.models import Hold
from governance.permissions import Permission
from governance.subjects import leaving_ids
from governance.vault.models import JournalEntry
from memories import deletion, held
from workflows.erasure import running
from workflows.holds import journalling
from workflows.holds.placing import lock_covered, lock_in_force
from workflows.privacy.wording import clean

_RELEASED = "hold.released"


@action(Permission.HOLDS_WRITE)
def release(actor: Actor, hold_id: UUID, reason: str) -> Hold:
    hold = lock_in_force(actor, hold_id)
    hold.release_reason = clean("reason", reason, required=True)
    hold.released_at = timezone.now()
    hold.released_by_id = actor.id if isinstance(actor, StaffActor) else None
    lock_covered(hold)
    journalling.write(_RELEASED, hold)
    _let_go(actor, hold)
    record(actor, Action.HOLD_RELEASED, hold, subject_id=hold.subject_id)
    return hold


def _let_go(actor: Actor, hold: Hold) -> None:
    """What has expired meanwhile needs no job from here, since the sweep looks for it."""
    hold.save()
    deleted = held.kept_by(hold).filter(deleted_at__isnull=False).exclude(owner_id__in=leaving_ids())
    for owner_id in deleted.values_list("owner_id", flat=True).distinct():
        jobs.enqueue(actor, deletion.purge_deleted, owner_id)
    running.resume_released(actor)


@replays(_RELEASED)
def _release_again(entry: JournalEntry) -> None:
    if hold := journalled_rows.read(entry, Hold):
        hold._state.adding = False  # save() then updates the row, or inserts it if there is none
        lock_covered(hold)
        _let_go(SystemActor(tenant_id=entry.tenant_id), hold)
