"""Releasing a hold. Whatever it alone has kept from deletion, expiry or erasure then goes."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from audit.vocabulary import Action
from governance import jobs, journal
from governance.actions import action
from governance.actors import Actor, StaffActor, SystemActor
from governance.events import record
from governance.models import Hold
from governance.people import holds
from governance.people.subjects import leaving_ids
from governance.permissions import Permission
from governance.tenancy import within
from governance.vault.models import JournalEntry
from memories.lifecycle import deletion
from memories.versions import held
from workflows.compliance.erasure import keeping, preview, running
from workflows.compliance.holds.placing import lock_covered, lock_in_force
from workflows.compliance.requests.wording import clean
from workflows.compliance.stores import asking
from workflows.models.erasure import Erasure

_RELEASED = "hold.released"


@dataclass(frozen=True)
class Remainder:
    """What an erasure that waits for a hold has still to wait for without it."""

    erasure: Erasure
    holds: int
    stores: int

    @property
    def decisions(self) -> int:
        return len(self.erasure.undecided_ids)

    @property
    def finishes(self) -> bool:
        return not (self.holds or self.stores or self.decisions)


@dataclass(frozen=True)
class Effects:
    removed: int  # memories that have been deleted or have expired, and that nothing else keeps
    still_kept: int  # such memories that another hold or a restriction keeps
    erasures: list[Remainder]


def effects_of(hold: Hold) -> Effects:
    """Say what releasing the hold does, or has set going."""
    ended = held.kept_by(hold).filter(Q(head=None) | Q(expires_at__lte=timezone.now()))
    restriction_keeps = Q(deleted_at=None, owner_id__in=holds.restricted_subject_ids())
    total = removed = 0
    for home in held.homes():
        with within(home):
            total += ended.count()
            removed += ended.filter(~held.covered(without=hold)).exclude(restriction_keeps).count()
    return Effects(removed, total - removed, [_remainder(each, hold) for each in erasures_waiting_for(hold)])


def erasures_waiting_for(hold: Hold) -> list[Erasure]:
    """Return the erasures that this hold stops, including those that stopped before it was placed."""
    waiting = Erasure.objects.exclude(hold_ids=[], undecided_ids=[]).select_related("request")
    return [each for each in waiting if hold.id in {kept.hold.id for kept in keeping.holds_against(each)}]


def _remainder(erasure: Erasure, hold: Hold) -> Remainder:
    others = [each for each in keeping.holds_against(erasure) if each.hold.id != hold.id]
    outcomes = asking.outcomes(erasure.request)
    settled = {each.connection for each in outcomes if each.settled}
    # While the key lives, stores that have not been asked yet still will be.
    to_ask = [] if erasure.key_destroyed_at else [each.name for each in preview.stores()]
    stores = {*to_ask, *(each.connection for each in outcomes)} - settled
    return Remainder(erasure, len(others), len(stores))


@action(Permission.HOLDS_WRITE)
def release(actor: Actor, hold_id: UUID, reason: str) -> Hold:
    hold = lock_in_force(actor, hold_id)
    hold.release_reason = clean("reason", reason, required=True)
    hold.released_at = timezone.now()
    hold.released_by_id = actor.id if isinstance(actor, StaffActor) else None
    lock_covered(hold)
    journal.write_row(_RELEASED, hold)
    _let_go(actor, hold)
    record(actor, Action.HOLD_RELEASED, hold, subject_id=hold.subject_id)
    return hold


def _let_go(actor: Actor, hold: Hold) -> None:
    """What has expired meanwhile needs no job from here, since the sweep looks for it."""
    hold.save()
    deleted = held.kept_by(hold).filter(deleted_at__isnull=False).exclude(owner_id__in=leaving_ids())
    for home in held.homes():
        with within(home):
            for owner_id in deleted.values_list("owner_id", flat=True).distinct():
                jobs.enqueue(actor, deletion.purge_deleted, owner_id)
    running.resume_released(actor)


@journal.replays(_RELEASED)
def _release_again(entry: JournalEntry) -> None:
    if hold := journal.read_row(entry, Hold):
        hold._state.adding = False  # save() then updates the row, or inserts it if there is none
        lock_covered(hold)
        _let_go(SystemActor(tenant_id=entry.tenant_id), hold)
