"""Starting, changing and cancelling a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor, AgentActor, SystemActor
from governance.db.locks import lock_name
from governance.errors import Conflict
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from workflows.models.runs import Run
from workflows.state import custody
from workflows.state.content import code, exact, screened
from workflows.state.runs import access, transitions

MAX_NAME_BYTES = 1024
MAX_ERROR_BYTES = 32 * 1024
MAX_DATA_BYTES = 256 * 1024
# Every run has a timeout: one that was abandoned would otherwise never reach its retention.
DEFAULT_TIMEOUT = timedelta(days=30)
LONGEST_TIMEOUT = timedelta(days=366)

_CANCELLED = "run.cancelled"


@dataclass(frozen=True, kw_only=True, repr=False)
class NewRun:
    workflow: str
    subject: str | None = None
    purpose: str | None = None
    actor: str | None = None
    resource: str | None = None
    external_id: str | None = None
    checkpoint: Any = None
    timeout_seconds: float = DEFAULT_TIMEOUT.total_seconds()
    max_retries: int = 10


@action(Permission.STATE_WRITE)
def start_run(actor: AgentActor, new: NewRun) -> tuple[Run, bool]:
    """Return the run, and whether it is new. An outside id that is known gives back its run, to resume."""
    run = Run(
        agent_id=actor.id,
        correlation_id=actor.correlation_id,
        workflow=code("workflow", new.workflow),
        purpose=custody.chosen_purpose(actor, new.purpose),
        actor=exact("actor", new.actor or new.subject, MAX_NAME_BYTES),
        resource=screened("resource", new.resource, MAX_NAME_BYTES),
        external_id=exact("external_id", new.external_id, MAX_NAME_BYTES),
        max_retries=new.max_retries,
        timeout_at=timezone.now() + timedelta(seconds=new.timeout_seconds),
    )
    set_checkpoint(run, new.checkpoint)
    run.subject_id = custody.person_if_any(actor, new.subject)
    run.owner_id = run.subject_id or actor.application_id
    if new.external_id:
        run.external_digest = access.external_digest(actor, new.external_id)
        if earlier := _with_same_external_id(actor, run):
            access.require_purpose(actor, earlier)
            access.note(actor, Action.RUN_READ, earlier)
            return earlier, False
    access.require_purpose(actor, run)
    run.save()
    access.note(actor, Action.RUN_STARTED, run, workflow=run.workflow)
    return run, True


@action(Permission.STATE_WRITE)
def change_run(actor: AgentActor, run_id: UUID, version: int, changes: Mapping[str, Any]) -> Run:
    """`changes` may hold status, checkpoint, result, error and timeout_seconds."""
    run = transitions.locked_run(actor, run_id, version)
    if changes != {"status": Run.Status.CANCELLED}:
        access.require_purpose(actor, run)
    transitions.keep_for_hold(run, run, "checkpoint", "result", "last_error")
    if "timeout_seconds" in changes:
        run.timeout_at = timezone.now() + timedelta(seconds=changes["timeout_seconds"])
        run.approvals.filter(expires_at__gt=run.timeout_at).update(expires_at=run.timeout_at)
    if "checkpoint" in changes:
        set_checkpoint(run, changes["checkpoint"])
    if "result" in changes:
        run.result = screened("result", changes["result"], MAX_DATA_BYTES)
    if "error" in changes:
        run.last_error = screened("error", changes["error"], MAX_ERROR_BYTES)

    status = changes.get("status")
    if status == Run.Status.CANCELLED:
        _cancel(actor, run)
    elif status and (status != run.status or run.finished_at):
        transitions.move(actor, run, status)
    else:
        transitions.require_unfinished(run)
        access.note(actor, Action.RUN_UPDATED, run, changed=sorted(changes))
    transitions.save(run)
    return run


@action(Permission.STATE_WRITE, Permission.SETUP_WRITE)
def cancel_run(actor: Actor, run_id: UUID) -> Run:
    """Cancel a run however far it has come, which is why no expected version is asked for."""
    run = transitions.locked_run(actor, run_id)
    _cancel(actor, run)
    transitions.save(run)
    return run


def set_checkpoint(run: Run, checkpoint: Any) -> None:
    run.checkpoint = screened("checkpoint", checkpoint, MAX_DATA_BYTES, from_model=True)
    run.redacted = run.checkpoint != checkpoint


def _with_same_external_id(actor: AgentActor, run: Run) -> Run | None:
    lock_name(b"run" + bytes(run.external_digest or b""))
    same = {"agent_id": run.agent_id, "owner_id": run.owner_id, "external_digest": run.external_digest}
    earlier = access.visible_runs(actor).filter(**same).first()
    if earlier is None:
        Run.objects.filter(**same).update(external_digest=None)  # past its retention, and not yet removed
        return None
    if earlier.workflow != run.workflow:
        raise Conflict(_("A run of another workflow has this external_id."), code="external_id_taken")
    return access.as_it_stands(earlier)


def _cancel(actor: Actor, run: Run) -> None:
    transitions.move(actor, run, Run.Status.CANCELLED)
    journal.write(_CANCELLED, [run.id])  # or a restore would let it act again


@journal.replays(_CANCELLED)
def _cancel_again(entry: JournalEntry) -> None:
    unfinished = Run.objects.filter(id=entry.target_id, finished_at=None)
    if run := unfinished.first():
        access.lock(run)
    if run := unfinished.first():
        transitions.move(SystemActor(tenant_id=entry.tenant_id), run, Run.Status.CANCELLED)
        transitions.save(run)
