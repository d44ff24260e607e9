"""The steps of an erasure. Each does a bounded amount of work and returns the step to do next.

A step commits together with the erasure's own row, so a crash repeats at most one batch. Each runs with the
person locked and asks about holds afresh, so a hold keeps all that is left at the moment it is placed.

The key goes only after the rows, and after the journal says so: it is the one thing that no rollback brings
back. What a hold keeps needs the key, so under a hold the erasure signs an interim receipt and rests.
Shared memories are under other keys, so one that waits for a decision delays only the final receipt. When
a hold ends or a decision comes, the steps are gone through again.
"""

from collections import Counter
from collections.abc import Callable
from uuid import UUID

from django.db.models import F, Func, Value
from django.utils import timezone

from audit.models import Event
from audit.vocabulary import Action
from governance import journal
from governance.actors import SystemActor
from governance.events import record
from governance.models import Owner, Staff, Subject
from governance.people import holds, owners
from governance.people.subjects import lookups_held, lookups_of
from governance.vault import keys
from governance.vault.models import Key
from memories.models import Memory
from workflows.compliance.erasure import keeping, rows, shared
from workflows.compliance.stores import asking
from workflows.exchange.imports.erasing import drop_person
from workflows.models.erasure import Erasure

ERASED = "erasure.erased"
BARE = "bare"  # among the counts: memories whose text had gone before, which a receipt does not claim

Step = Erasure.Step
Work = Callable[[SystemActor, Erasure, UUID], Step]


def advance(actor: SystemActor, erasure: Erasure) -> None:
    """Do one batch of a step before the receipt. The caller has locked the person, and saves the erasure."""
    rows.prefer_indexes()
    if erasure.subject_id:
        if person := Subject.objects.filter(id=erasure.subject_id).first():
            erasure.merged_ids = sorted({*erasure.merged_ids, *person.merged_ids})
        erasure.step = _WORK[Step(erasure.step)](actor, erasure, erasure.subject_id)
    else:
        _reach_out(actor, erasure)
        erasure.step = _finished(actor, erasure)


def _fence(actor: SystemActor, erasure: Erasure, subject_id: UUID) -> Step:
    erasure.remaining = sum(store.all_of(subject_id).count() for store in rows.stores())
    bare = Memory.objects.filter(owner_id=subject_id, purged_at__isnull=False).count()
    erasure.counts = {BARE: bare}
    shared.wait_for_writers()
    erasure.erased_ids = shared.doomed_ids(erasure, subject_id)
    return Step.SHARED


def _shared(actor: SystemActor, erasure: Erasure, subject_id: UUID) -> Step:
    return Step.SHARED if shared.erase_batch(actor, erasure, subject_id) else Step.WITHDRAW


def _withdraw(actor: SystemActor, erasure: Erasure, subject_id: UUID) -> Step:
    """End the memories, held or not. The request's own events stand for them: there is none for each."""
    living = Memory.objects.filter(owner_id=subject_id, head__isnull=False)
    # Ending a memory moves it to the end of this order, so no batch reads past an earlier one.
    batch = list(living.order_by("generation").values_list("id", flat=True)[: rows.BATCH])
    if batch:
        generation, now = owners.advance(Owner(id=subject_id)), timezone.now()
        Memory.objects.filter(id__in=batch).update(
            head=None, pending=None, key_digest=None, deleted_at=now, updated_at=now, generation=generation
        )
    return Step.WITHDRAW if len(batch) == rows.BATCH else Step.ROWS


def _rows(actor: SystemActor, erasure: Erasure, subject_id: UUID) -> Step:
    if holds.is_held(subject_id):
        return Step.CLOSE
    deleted, erasure.table = rows.delete_batch(subject_id, erasure.table)
    erasure.counts = dict(Counter(erasure.counts) + deleted)
    erasure.remaining = max(erasure.remaining - deleted.total(), 0)
    return Step.ROWS if erasure.table else Step.CLOSE


def _close(actor: SystemActor, erasure: Erasure, subject_id: UUID) -> Step:
    if _anything_left(erasure, subject_id):
        return Step.SHARED
    if not holds.is_held(subject_id) and keys.living().filter(id=subject_id).exists():
        _reach_out(actor, erasure)
    in_force = keeping.holds_against(erasure)
    erasure.hold_ids = [each.hold.id for each in in_force]
    if in_force:
        record(actor, Action.ERASURE_HELD, erasure.request, subject_id=subject_id, holds=erasure.hold_ids)
    # Another tenant can hold only a global memory, which is no reason to keep the person.
    if any(each.is_ours for each in in_force) and Subject.objects.filter(id=subject_id).exists():
        return Step.RECEIPT
    for each_id in erasure.all_ids:
        without_them = Func(F("former_subject_ids"), Value(each_id), function="array_remove")
        Staff.objects.filter(former_subject_ids__contains=[each_id]).update(former_subject_ids=without_them)
    erasure.counts = dict(Counter(erasure.counts) + rows.delete_person(*erasure.all_ids))
    if keys.living().filter(id__in=erasure.all_ids).exists():
        journal.write_row(ERASED, erasure)
    return Step.KEY


def _key(actor: SystemActor, erasure: Erasure, subject_id: UUID) -> Step:
    for key_id in erasure.all_ids:
        keys.destroy(key_id)
    return Step.CONFIRM


def _confirm(actor: SystemActor, erasure: Erasure, subject_id: UUID) -> Step:
    """Believe only what both databases say in a new transaction."""
    if Subject.objects.filter(id__in=erasure.all_ids).exists() or _anything_left(erasure, subject_id):
        return Step.SHARED
    theirs = Key.objects.filter(id__in=erasure.all_ids)
    if any(key.wrapped or key.destroyed_at is None for key in theirs):
        return Step.KEY
    erasure.key_destroyed_at = theirs.latest("destroyed_at").destroyed_at
    return _finished(actor, erasure)


def _reach_out(actor: SystemActor, erasure: Erasure) -> None:
    """See to what no table's look-up finds. Outside stores need the person's id, and so their key."""
    request = erasure.request
    lookups = [bytes(request.lookup), *(lookups_held(erasure.subject_id) if erasure.subject_id else ())]
    lookups += lookups_of(actor, request.stranger) if request.stranger else []
    drop_person(actor, lookups, erasure.created_at)
    asking.send(actor, request)


def _finished(actor: SystemActor, erasure: Erasure) -> Step:
    rows_deleted = sum(count for name, count in erasure.counts.items() if name != BARE)
    if not Event.objects.filter(resource_id=erasure.id, action=Action.SUBJECT_ERASED).exists():
        record(
            actor, Action.SUBJECT_ERASED, erasure.request, subject_id=erasure.subject_id, rows=rows_deleted
        )
    return Step.RECEIPT


def _anything_left(erasure: Erasure, subject_id: UUID) -> bool:
    own = not holds.is_held(subject_id) and rows.anything_left(subject_id)
    return own or shared.anything_left(erasure, subject_id)


_WORK: dict[Step, Work] = {
    Step.FENCE: _fence,
    Step.SHARED: _shared,
    Step.WITHDRAW: _withdraw,
    Step.ROWS: _rows,
    Step.CLOSE: _close,
    Step.KEY: _key,
    Step.CONFIRM: _confirm,
}
