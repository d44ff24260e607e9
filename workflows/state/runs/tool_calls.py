"""The gate in front of a tool, and the record of each call.

An agent announces a call, makes it if that is accepted, and reports the result. Announcing uses up the
approval, so of any number of processes that try, one acts.
"""

import hmac
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action, Decision
from governance import journal, reviews
from governance.actions import action
from governance.actors import Actor, AgentActor
from governance.errors import Conflict, Forbidden, Invalid, Refusal
from governance.events import NewEvent, record_all
from governance.models.base import found
from governance.people.subjects import find_subject
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from workflows.models.runs import Approval, Run, Step, ToolCall
from workflows.state import custody
from workflows.state.content import code, screened
from workflows.state.runs import access, approvals, refusals, transitions
from workflows.state.runs.approvals import Act
from workflows.state.runs.lifecycle import MAX_DATA_BYTES, MAX_NAME_BYTES
from workflows.state.runs.tool_rules import Effect, Verdict, verdict_on

_USED = "approval.used"
_DECISIONS = {
    Effect.ALLOW: Decision.ALLOW,
    Effect.APPROVAL_REQUIRED: Decision.HOLD,
    Effect.DENY: Decision.DENY,
}


@dataclass(frozen=True, repr=False)
class Outcome:
    status: str
    output: Any = None


@dataclass(frozen=True, kw_only=True, repr=False)
class NewCall:
    act: Act
    run_id: UUID | None = None
    subject: str | None = None
    approval_id: UUID | None = None
    undoes: str | None = None  # the step that it compensates, in a run that has ended
    outcome: Outcome | None = None  # of a call that has been made already


def visible_calls(actor: Actor) -> QuerySet[ToolCall]:
    calls = ToolCall.objects.filter(Q(run=None) | Q(run__in=access.visible_runs(actor)))
    calls = calls.exclude(custody.out_of_reach(actor, Q(run=None, created_at__lte=access.retention_start())))
    if actor.subject_id:
        calls = calls.filter(subject_id=actor.subject_id)
    return calls.filter(agent_id=actor.id) if isinstance(actor, AgentActor) else calls


def access_call(actor: Actor, call_id: UUID) -> ToolCall:
    return found(visible_calls(actor).filter(id=call_id).first())


@action(*access.READERS)
def read_call(actor: Actor, call_id: UUID) -> ToolCall:
    call = access_call(actor, call_id)
    if isinstance(actor, AgentActor):
        reader = replace(actor, correlation_id=call.correlation_id)
        record_all(reader, [replace(_happening(Action.TOOL_READ, call, "ok"), decision=Decision.ALLOW)])
    return call


@action(Permission.AUDIT_WRITE, Permission.STATE_WRITE)
def check_tool(actor: AgentActor, tool: str, run_id: UUID | None = None) -> Verdict:
    run = access.access_run(actor, run_id) if run_id else None
    verdict = verdict_on(actor.id, code("tool", tool))
    checked = NewEvent(
        Action.TOOL_CHECKED,
        run,
        run.subject_id if run else actor.subject_id,
        _DECISIONS[verdict.effect],
        tool_name=tool,
        details={"run_id": run_id, "rule_id": verdict.rule_id},
    )
    record_all(access.within(actor, run), [checked])
    return verdict


@action(Permission.AUDIT_WRITE)
def report_call(actor: AgentActor, new: NewCall) -> ToolCall:
    """Refuse a call that may not be made. One that has been made is recorded even so, as a breach."""
    run = _locked_run(actor, new)
    actor, call = access.within(actor, run), _call(actor, new, run)
    approval = approvals.access_approval(actor, new.approval_id) if new.approval_id else None
    verdict = verdict_on(actor.id, call.tool)
    if objection := _objection(verdict, new, run, approval):
        if new.outcome is None:
            raise refusals.recorded(actor, objection, call.tool, run, call.subject_id, new.approval_id)
        call.breach = objection.code
    elif approval:
        journal.write(_USED, [approval.id], call_id=str(call.id))  # or a restore would allow a second call
        _use(approval.id, call.id)
    call.save()
    called = _happening(Action.TOOL_CALLED, call, call.breach or "ok")
    record_all(actor, [replace(called, details=called.details | {"rule_id": verdict.rule_id})])
    if run and run.finished_at is None:
        if approval and not objection and run.status == Run.Status.WAITING:
            transitions.move(actor, run, Run.Status.RUNNING)
        transitions.touch(run)
    return _finish(actor, call, new.outcome) if new.outcome else call


@action(Permission.AUDIT_WRITE)
def report_result(actor: AgentActor, call_id: UUID, outcome: Outcome) -> ToolCall:
    """Record a tool call's result, even after the run has ended, because the call has happened."""
    call = access_call(actor, call_id)
    if call.subject_id:
        custody.lock_for_writing(call.subject_id)
    access.lock(call)
    call = access_call(actor, call_id)
    if call.finished_at:
        raise Conflict(_("This call has a result already."), code="call_finished")
    return _finish(replace(actor, correlation_id=call.correlation_id), call, outcome)


def _locked_run(actor: AgentActor, new: NewCall) -> Run | None:
    run_id = new.run_id or (new.approval_id and approvals.access_approval(actor, new.approval_id).run_id)
    if not run_id:
        return None
    run = transitions.locked_run(actor, run_id)
    if new.outcome is None and not new.undoes:
        access.require_purpose(actor, run)
    if new.subject is not None:
        person = find_subject(actor, new.subject)
        if person is None or person.id != run.subject_id:
            raise Invalid("subject", _("The run is not for this person."))
    return run


def _call(actor: AgentActor, new: NewCall, run: Run | None) -> ToolCall:
    subject_id = run.subject_id if run else custody.person_if_any(actor, new.subject)
    return ToolCall(
        run=run,
        subject_id=subject_id,
        owner_id=run.owner_id if run else subject_id or actor.application_id,
        agent_id=actor.id,
        correlation_id=run.correlation_id if run else actor.correlation_id,
        tool=code("tool", new.act.tool),
        resource=screened("resource", new.act.resource, MAX_NAME_BYTES),
        arguments=screened("arguments", new.act.arguments, MAX_DATA_BYTES),
        approval_id=new.approval_id,
    )


def _objection(verdict: Verdict, new: NewCall, run: Run | None, approval: Approval | None) -> Refusal | None:
    """Policy is read now, so a tool that has been denied since its approval stays shut."""
    if verdict.effect == Effect.DENY:
        return refusals.denial()
    if run and (ended := transitions.ending_of(run)) and not _undoes_a_step(new, run):
        return ended
    if approval is None or run is None:
        message = _("This tool needs approval. Ask for it in a run, and name the approval here.")
        return Forbidden(message, code="approval_required") if verdict.effect != Effect.ALLOW else None
    if not hmac.compare_digest(approval.review.digest, new.act.digest(run)):
        return Conflict(
            _("The approval is for another run, tool, resource or arguments."), code="approval_mismatch"
        )
    return None if approval.status == Approval.Status.APPROVED else refusals.not_usable(approval)


def _undoes_a_step(new: NewCall, run: Run) -> bool:
    return any(step.name == new.undoes and step.undo != Step.Undo.DONE for step in run.compensations)


def _finish(actor: AgentActor, call: ToolCall, outcome: Outcome) -> ToolCall:
    call.status, call.finished_at = outcome.status, timezone.now()
    call.output = screened("output", outcome.output, MAX_DATA_BYTES)
    call.save()
    record_all(actor, [_happening(Action.TOOL_FINISHED, call, call.status)])
    return call


def _happening(what: Action, call: ToolCall, result: str) -> NewEvent:
    return NewEvent(
        what,
        call,
        call.subject_id,
        Decision.DENY if call.breach else Decision.ALLOW,
        result,
        call.approval_id,
        tool_name=call.tool,
        input_reference=call.id,
        details={"run_id": call.run_id},
    )


def _use(approval_id: UUID, call_id: UUID) -> None:
    Approval.objects.filter(id=approval_id, used_at=None).update(used_at=timezone.now(), call_id=call_id)


@journal.replays(_USED)
def _use_again(entry: JournalEntry) -> None:
    _use(entry.target_id, UUID(entry.facts["call_id"]))
    reviews.withdraw_reviews([entry.target_id])  # it may have been waiting at the time of the backup
