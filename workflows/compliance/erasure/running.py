"""The job that takes an erasure through its steps, and what a restore repeats of it."""

from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from governance import jobs, journal
from governance.actors import Actor, SystemActor
from governance.models import Job
from governance.people import holds
from governance.tenancy import INSTALLATION_ID
from governance.vault import keys
from governance.vault.models import JournalEntry
from workflows.compliance.erasure import receipts, shared, steps
from workflows.compliance.requests import lifecycle
from workflows.compliance.requests.access import locked
from workflows.compliance.stores import asking
from workflows.models.connections import Errand
from workflows.models.erasure import Erasure

Step = Erasure.Step

_IN_PART = "erasure.erased_in_part"
_FINISHED = "erasure.finished"
_RECHECK_STORES_AFTER = timedelta(minutes=1)  # a store's answer wakes the job sooner


@jobs.job_kind("erasure.erase", _("Erase a person"), is_urgent=True)
def erase(actor: SystemActor, job: Job) -> jobs.Progress:
    erasure = lock(job.target_id)
    if erasure is None or erasure.is_resting:
        return jobs.Progress("done")
    if erasure.step == Step.RECEIPT:
        return _give_receipt(actor, erasure)
    if erasure.step == Step.SHARED and not holds.are_current(INSTALLATION_ID):
        return jobs.AFTER_THE_REPLAY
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
    waiting = Erasure.objects.exclude(hold_ids=[])
    if not waiting.exists():
        return
    in_force = {hold.id for hold in holds.of_every_tenant()}
    due = [each.id for each in waiting if not in_force.issuperset(each.hold_ids) or _left_some_serving(each)]
    # One that is locked is being worked on, and the sweep comes back to it.
    for erasure in waiting.filter(id__in=due).select_for_update(skip_locked=True):
        resume(actor, erasure)


def resume(actor: Actor, erasure: Erasure) -> None:
    """Go back to the shared memories, since a hold or a decision has changed what is to go."""
    if erasure.is_resting or erasure.step == Step.RECEIPT:
        jobs.enqueue(actor, erase, erasure.id)
    if erasure.step != Step.FENCE:
        erasure.step, erasure.hold_ids = Step.SHARED, []
    erasure.save()


def _left_some_serving(erasure: Erasure) -> bool:
    """An erasure that came to rest before holds covered global memories has not dealt with those."""
    return erasure.subject_id is not None and shared.has_untouched_global(erasure, erasure.subject_id)


def lock(erasure_id: object) -> Erasure | None:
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
    settled = asking.settled(erasure.request)
    final = settled and not erasure.hold_ids and not erasure.undecided_ids
    erasure.receipt = receipts.sign(erasure, final=final)
    erasure.translations = receipts.translations(erasure)
    if settled:
        erasure.step = Step.DONE if final else Step.HELD if erasure.hold_ids else Step.UNDECIDED
    erasure.remaining = 0
    erasure.save()
    if final:
        journal.write_row(_FINISHED, erasure)
        lifecycle.complete(actor, erasure.request)
    else:
        lifecycle.wait(actor, erasure.request)
    if not settled:
        return jobs.Progress("waiting for outside stores", remaining=1, wait=_RECHECK_STORES_AFTER)
    return jobs.Progress("done", 1)


@journal.replays(_IN_PART)
def _erase_part_again(entry: JournalEntry) -> None:
    """What an interim receipt calls erased has to go before a later hold is back, which would keep it."""
    erasure = lock(entry.target_id)
    if erasure is None or not keys.living().filter(id__in=[erasure.subject_id]).exists():
        return
    if erasure.step in {Step.CLOSE, Step.RECEIPT, Step.HELD, Step.UNDECIDED}:
        erasure.step, erasure.hold_ids = Step.SHARED, []
        jobs.enqueue(SystemActor(tenant_id=entry.tenant_id), erase, erasure.id)
    while erasure.step in {Step.FENCE, Step.SHARED, Step.WITHDRAW, Step.ROWS}:
        steps.advance(SystemActor(tenant_id=entry.tenant_id), erasure)
    erasure.save()


@journal.replays(steps.ERASED)
def _erase_again(entry: JournalEntry) -> None:
    """Rows that no key opens must be gone before the site serves. With the key alive, the job sees to it."""
    erasure, then = lock(entry.target_id), journal.read_row(entry, Erasure)
    if erasure is None or then is None or keys.living().filter(id__in=[then.subject_id]).exists():
        return
    erasure.merged_ids = sorted({*erasure.merged_ids, *then.merged_ids})
    _run_to_receipt(erasure)
    erasure.counts = then.counts
    erasure.save()


@journal.replays(_FINISHED)
def _finish_again(entry: JournalEntry) -> None:
    """The receipt that was handed out stays the receipt."""
    erasure, then = lock(entry.target_id), journal.read_row(entry, Erasure)
    if erasure and erasure.key_destroyed_at:
        _run_to_receipt(erasure)  # a decision or a release has sent it back
        erasure.save()
    if erasure and then and erasure.step == Step.RECEIPT:
        erasure.step, erasure.receipt = Step.DONE, then.receipt
        erasure.save()
        lifecycle.complete(SystemActor(tenant_id=entry.tenant_id), erasure.request)


def _run_to_receipt(erasure: Erasure) -> None:
    while erasure.step != Step.RECEIPT and not erasure.is_resting:
        steps.advance(SystemActor(tenant_id=erasure.tenant_id), erasure)
