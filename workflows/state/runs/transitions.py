"""How a run may move, and what every change to one has in common."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal, reviews
from governance.actors import Actor, AgentActor, SystemActor
from governance.errors import Conflict
from governance.events import NewEvent, record_all
from governance.people import holds
from governance.vault.models import JournalEntry
from workflows.models.runs import Approval, Run, Step, Superseded
from workflows.state import custody
from workflows.state.runs import access

Status = Run.Status

_WITHDRAWN = "approval.withdrawn"
_ENDS = {Status.FAILED, Status.COMPLETED, Status.CANCELLED}
_NEXT: dict[str, list[Status]] = {
    Status.PENDING: [Status.RUNNING, Status.WAITING, Status.FAILED, Status.CANCELLED],
    Status.RUNNING: [Status.WAITING, Status.COMPLETED, Status.FAILED, Status.CANCELLED],
    Status.WAITING: [Status.RUNNING, Status.FAILED, Status.CANCELLED],
    Status.FAILED: [Status.RUNNING],
    Status.COMPLETED: [],
    Status.CANCELLED: [],
}


def locked_run(actor: Actor, run_id: UUID, version: int | None = None) -> Run:
    """Return the run for a change. With `version`, only if no one has changed it since that was read."""
    run = access.access_run(actor, run_id)
    if run.subject_id and isinstance(actor, AgentActor):
        custody.lock_for_writing(run.subject_id)
    else:
        access.lock(run)
    time_out(Run.objects.filter(id=run_id))
    run = access.access_run(actor, run_id)
    if version not in {None, run.version}:
        message = _("The run is at version %d: someone else has changed it. Read it again.") % run.version
        raise Conflict(message, code="stale_version")
    return run


def ending_of(run: Run) -> Conflict | None:
    if run.timed_out:
        return Conflict(_("The run has passed its timeout."), code="run_timed_out")
    return (
        Conflict(_("The run has ended: it is %s.") % run.status, code="run_finished")
        if run.finished_at
        else None
    )


def require_unfinished(run: Run) -> None:
    if ended := ending_of(run):
        raise ended


def move(actor: Actor, run: Run, status: str) -> None:
    """The caller saves the run."""
    if status not in _NEXT[run.status]:
        message = _("A run that is %(status)s cannot become %(wanted)s. It can become: %(allowed)s.")
        allowed = ", ".join(_NEXT[run.status]) or _("nothing else")
        raise Conflict(
            message % {"status": run.status, "wanted": status, "allowed": allowed}, code="invalid_transition"
        )
    if run.status == Status.FAILED:
        _check_retry(run)
    before, run.status, run.awaits_approval = run.status, status, False
    run.finished_at = timezone.now() if status in _ENDS else None
    if status == Status.COMPLETED:
        run.current_step = ""
    access.note(actor, Action.RUN_MOVED, run, status, before=before, to_undo=len(run.compensations))
    if run.finished_at:
        withdraw(actor, run, [each for each in run.approvals.select_related("review") if each.is_live])


def count_retry(run: Run) -> None:
    if run.retries >= run.max_retries:
        raise Conflict(_("The run has used its %d retries.") % run.max_retries, code="retries_exhausted")
    run.retries += 1


def save(run: Run) -> None:
    run.version += 1
    touch(run)


def touch(run: Run) -> None:
    """Save it under the same version: approvals and tool calls run in parallel, and make no writer stale."""
    run.updated_at = timezone.now()
    run.save()


def keep_for_hold(run: Run, row: Run | Step, *fields: str) -> None:
    """Copy what is about to be overwritten, if the person is under a hold."""
    earlier = {name: value for name in fields if (value := getattr(row, name)) is not None}
    if earlier and run.subject_id and holds.is_held(run.subject_id):
        Superseded.objects.create(run=run, owner_id=run.owner_id, subject_id=run.subject_id, content=earlier)


def withdraw(actor: Actor, run: Run, approvals: list[Approval]) -> None:
    ids = [each.id for each in approvals]
    journal.write(_WITHDRAWN, ids)  # or a restore would let the agent use them
    reviews.withdraw_reviews(ids)
    Approval.objects.filter(id__in=ids).update(withdrawn_at=timezone.now())
    new_events = [about(Action.APPROVAL_WITHDRAWN, each) for each in approvals]
    record_all(access.within(actor, run), new_events)


@journal.replays(_WITHDRAWN)
def _withdraw_again(entry: JournalEntry) -> None:
    reviews.withdraw_reviews([entry.target_id])
    Approval.objects.filter(id=entry.target_id, withdrawn_at=None).update(withdrawn_at=entry.created_at)


def about(what: Action, approval: Approval) -> NewEvent:
    return NewEvent(
        what,
        approval,
        approval.subject_id,
        approval_id=approval.id,
        tool_name=approval.tool,
        details={"run_id": approval.run_id},
    )


def time_out(locked: QuerySet[Run]) -> None:
    """Save what readers show already. The version stays, so a writer is told of the timeout itself."""
    for run in locked.filter(access.overdue()):
        access.as_it_stands(run).save()
        system = SystemActor(tenant_id=run.tenant_id)
        access.note(system, Action.RUN_MOVED, run, "timed_out", to_undo=len(run.compensations))


def _check_retry(run: Run) -> None:
    if run.timeout_at <= timezone.now():
        raise Conflict(_("The run has passed its timeout. Give it a new one."), code="run_timed_out")
    if run.steps.filter(undo__in=[Step.Undo.DONE, Step.Undo.FAILED]).exists():
        raise Conflict(_("Undoing this run has begun. Start a new one."), code="invalid_transition")
    count_retry(run)
    run.timed_out = False
