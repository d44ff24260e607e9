"""The job that takes an erasure through its steps, and what a restore repeats of it."""

from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from governance import jobs, journal, journalled_rows
from governance.actors import Actor, SystemActor
from governance.models import Hold, Job
from governance.vault import keys
from governance.vault.models import JournalEntry
from workflows.connections import errands
from workflows.erasure import receipts, steps
from workflows.models.connections import Errand
from workflows.models.erasure import Erasure
from workflows.privacy import lifecycle
from workflows.privacy.access import locked

Step = Erasure.Step

_IN_PART = "erasure.erased_in_part"
_FINISHED = "erasure.finished"
_OUTSIDE_PATIENCE = timedelta(minutes=1)  # a store's answer wakes the job sooner


@jobs.job_kind("erasure.erase", _("Erase a person"))
def erase(actor: SystemActor, job: Job) -> jobs.Progress:
    erasure = _lock(job.target_id)
    if erasure is None or erasure.step in {Step.HELD, Step.DONE}:
        return jobs.Progress("done")
    if erasure.step == Step.RECEIPT:
        return _give_receipt(actor, erasure)
    lifecycle.start(actor, erasure.request)
    before = erasure.remaining
    steps.advance(actor, erasure)
    erasure.save()
    if erasure.step == Step.RECEIPT and erasure.hold_ids:
        journal.write(_IN_PART, [erasure.id])
    # Until the receipt is signed, one thing always remains.
    return jobs.Progress(
        str(Step(erasure.step).label), max(before - erasure.remaining, 0), erasure.remaining + 1
    )


def resume_released(actor: Actor) -> None:
    """Start again each erasure that waits for a hold which has ended. It rests again if others stand."""
    released = Hold.objects.filter(released_at__isnull=False).values("id")
    due = Erasure.objects.exclude(hold_ids=[]).filter(hold_ids__overlap=released)
    # One that is locked is being worked on, and the sweep comes back to it.
    for erasure in due.select_for_update(skip_locked=True):
        erasure.step, erasure.hold_ids = Step.SHARED, []
        erasure.save()
        jobs.enqueue(actor, erase, erasure.id)


def _lock(erasure_id: object) -> Erasure | None:
    wanted = Erasure.objects.filter(id__in=[erasure_id])
    if (seen := wanted.first()) is None:
        return None
    request = locked(seen.id)
    erasure = wanted.select_for_update().get()
    erasure.request = request
    return erasure


def _give_receipt(actor: SystemActor, erasure: Erasure) -> jobs.Progress:
    """The request is completed only with a final receipt. Whatever it waits for, there is an interim one."""
    # A store that answers now then finds this job waiting, and wakes it.
    list(Errand.objects.filter(request=erasure.request).select_for_update(no_key=True))
    settled = errands.settled(erasure.request)
    final = settled and not erasure.hold_ids
    erasure.receipt = receipts.sign(erasure, final=final)
    erasure.step = Step.DONE if final else Step.HELD if settled else Step.RECEIPT
    erasure.remaining = 0
    erasure.save()
    if final:
        journalled_rows.write(_FINISHED, erasure, keys.TenantKey.RECORDS.id(erasure.tenant_id))
        lifecycle.complete(actor, erasure.request)
    else:
        lifecycle.wait(actor, erasure.request)
    if not settled:
        return jobs.Progress("waiting for outside stores", remaining=1, wait=_OUTSIDE_PATIENCE)
    return jobs.Progress("done", 1)


@journal.replays(_IN_PART)
def _erase_part_again(entry: JournalEntry) -> None:
    """What an interim receipt calls erased has to go before a later hold is back, which would keep it."""
    erasure = _lock(entry.target_id)
    if erasure is None or not keys.living().filter(id__in=[erasure.subject_id]).exists():
        return
    if erasure.step in {Step.CLOSE, Step.RECEIPT, Step.HELD}:
        erasure.step, erasure.hold_ids = Step.SHARED, []
        jobs.enqueue(SystemActor(tenant_id=entry.tenant_id), erase, erasure.id)
    while erasure.step in {Step.FENCE, Step.SHARED, Step.WITHDRAW, Step.ROWS}:
        steps.advance(SystemActor(tenant_id=entry.tenant_id), erasure)
    erasure.save()


@journal.replays(steps.ERASED)
def _erase_again(entry: JournalEntry) -> None:
    """Rows that no key opens must be gone before the site serves. With the key alive, the job sees to it."""
    erasure, then = _lock(entry.target_id), journalled_rows.read(entry, Erasure)
    if erasure is None or then is None or keys.living().filter(id__in=[then.subject_id]).exists():
        return
    while erasure.step not in {Step.RECEIPT, Step.HELD, Step.DONE}:
        steps.advance(SystemActor(tenant_id=entry.tenant_id), erasure)
    erasure.counts = then.counts
    erasure.save()


@journal.replays(_FINISHED)
def _finish_again(entry: JournalEntry) -> None:
    """The receipt that was handed out stays the receipt."""
    erasure, then = _lock(entry.target_id), journalled_rows.read(entry, Erasure)
    if erasure and then and erasure.step == Step.RECEIPT:
        erasure.step, erasure.receipt = Step.DONE, then.receipt
        erasure.save()
        lifecycle.complete(SystemActor(tenant_id=entry.tenant_id), erasure.request)
