"""A run's steps, and undoing them in reverse order when it fails or is cancelled."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, AgentActor
from governance.errors import Conflict
from governance.models.base import found
from governance.permissions import Permission
from workflows.models.runs import Run, Step
from workflows.state.content import code, screened
from workflows.state.runs import access, transitions
from workflows.state.runs.lifecycle import MAX_DATA_BYTES, MAX_ERROR_BYTES, set_checkpoint

MAX_STEPS = 1000
MAX_OUTPUT_BYTES = MAX_DATA_BYTES // 8


@dataclass(frozen=True, kw_only=True, repr=False)
class StepReport:
    name: str
    status: str = Step.Status.COMPLETED
    output: Any = None
    error: str | None = None
    compensation: Any = None  # whatever tells the agent how to undo it
    checkpoint: Any = None


@action(Permission.STATE_WRITE)
def report_step(actor: AgentActor, run_id: UUID, version: int, report: StepReport) -> Run:
    """The step and its checkpoint commit together, so whoever resumes finds both or neither."""
    name = code("name", report.name)
    run = transitions.locked_run(actor, run_id, version)
    access.require_purpose(actor, run)
    transitions.require_unfinished(run)
    if run.status != Run.Status.RUNNING:
        transitions.move(actor, run, Run.Status.RUNNING)
    step = _attempt(run, name, report.status)
    transitions.keep_for_hold(run, run, "checkpoint", "last_error")
    transitions.keep_for_hold(run, step, "output", "error", "compensation")
    step.status = report.status
    step.finished_at = None if report.status == Step.Status.RUNNING else timezone.now()
    step.output = screened("output", report.output, MAX_OUTPUT_BYTES, from_model=True)
    step.error = screened("error", report.error, MAX_ERROR_BYTES)
    if report.compensation is not None:
        step.compensation = screened("compensation", report.compensation, MAX_OUTPUT_BYTES)
        step.undo = Step.Undo.PENDING
    step.save()
    if report.checkpoint is not None:
        set_checkpoint(run, report.checkpoint)
    unfinished = run.steps.exclude(status=Step.Status.COMPLETED).values_list("name", flat=True)
    run.current_step, run.last_error = unfinished.last() or "", step.error or run.last_error
    transitions.save(run)
    access.note(actor, Action.RUN_STEP, run, step.status, step=name, attempt=step.attempts)
    return run


@action(Permission.STATE_WRITE, Permission.SETUP_WRITE)
def report_compensation(actor: Actor, run_id: UUID, step: str, status: str, error: str | None = None) -> Run:
    """An admin may report one too, having undone by hand what a dead agent left behind."""
    run = transitions.locked_run(actor, run_id)
    if not run.is_abandoned:
        raise Conflict(_("Only a failed or cancelled run is undone."), code="invalid_transition")
    owed = run.compensations
    chosen = found(next((each for each in owed if each.name == step), None))
    if chosen.undo == Step.Undo.DONE:
        raise Conflict(_("This step has been undone already."), code="compensation_done")
    if later := [each for each in owed if each.position > chosen.position and each.undo == Step.Undo.PENDING]:
        message = _("Steps are undone in reverse order. Report on %s first.") % later[0].name
        raise Conflict(message, code="compensation_out_of_order")
    transitions.keep_for_hold(run, chosen, "undo_error")
    chosen.undo, chosen.undo_error = status, screened("error", error, MAX_ERROR_BYTES)
    chosen.save()
    transitions.save(run)
    access.note(actor, Action.RUN_COMPENSATED, run, status, step=chosen.name)
    return run


def _attempt(run: Run, name: str, status: str) -> Step:
    """Return the step, new or again. Anything but the end of the attempt under way is a retry."""
    step = run.steps.filter(name=name).first()
    if step is None:
        count = run.steps.count()
        if count >= MAX_STEPS:
            raise Conflict(_("A run has up to %d steps.") % MAX_STEPS, code="run_full")
        return Step(run=run, owner_id=run.owner_id, subject_id=run.subject_id, name=name, position=count + 1)
    if step.status == Step.Status.COMPLETED:
        message = _("This step is completed. In a loop, number the names: page:1, page:2.")
        raise Conflict(message, code="step_completed")
    if step.status == Step.Status.FAILED or status == Step.Status.RUNNING:
        transitions.count_retry(run)
        step.attempts += 1
    return step
