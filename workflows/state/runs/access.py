"""Who reaches which run. Timeouts and retention are checked here, so they hold with no worker running."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Prefetch, Q, QuerySet, prefetch_related_objects
from django.utils import timezone

from audit.log import Detail
from audit.vocabulary import Action, Decision
from governance import policy
from governance.actions import action
from governance.actors import Actor, AgentActor, StaffActor
from governance.events import NewEvent, record_all
from governance.grants.reveals import Shown, reveal_if_granted
from governance.models.base import found
from governance.people import owners
from governance.people.subjects import find_subject
from governance.permissions import Permission
from governance.vault import keys
from memories.access.masking import masked
from workflows.models.runs import Run, TaskRow, ToolCall
from workflows.state import custody

A = TypeVar("A", bound=Actor)
Mask = Callable[[Any], Any]

READERS = Permission.STATE_READ, Permission.AUDIT_READ


def retention_start() -> datetime:
    return timezone.now() - timedelta(days=policy.active().rules.run_days)


def outlived() -> Q:
    start = retention_start()
    return Q(finished_at__lte=start) | Q(finished_at=None, timeout_at__lte=start)


def overdue() -> Q:
    return Q(finished_at=None, timeout_at__lte=timezone.now())


def visible_runs(actor: Actor) -> QuerySet[Run]:
    """An agent reaches its own. Staff reach the rows, and need a grant for a person's content."""
    actor.require(*READERS, Permission.STATE_WRITE, Permission.AUDIT_WRITE)
    runs = Run.objects.exclude(custody.out_of_reach(actor, outlived()))
    if actor.subject_id:
        runs = runs.filter(subject_id=actor.subject_id)
    return runs.filter(agent_id=actor.id) if isinstance(actor, AgentActor) else runs


def listed_runs(actor: Actor) -> QuerySet[Run]:
    return visible_runs(actor).defer("checkpoint", "result")


def find_runs(actor: Actor, subject: str | None, external_id: str | None) -> QuerySet[Run]:
    runs = visible_runs(actor).select_related("subject")
    if subject is not None:
        person = find_subject(actor, subject)
        runs = runs.filter(subject_id=person.id) if person else runs.none()
    if external_id is not None:
        runs = runs.filter(external_digest=external_digest(actor, external_id))
    return runs


def access_run(actor: Actor, run_id: UUID) -> Run:
    return as_it_stands(found(visible_runs(actor).filter(id=run_id).first()))


def require_purpose(actor: Actor, run: Run) -> None:
    """After a no to its purpose, its agent can only wind it up."""
    if isinstance(actor, AgentActor) and run.subject_id:
        custody.require_purpose(run.subject_id, custody.purpose_of(actor, run.purpose))


def as_it_stands(run: Run) -> Run:
    """Show a run that is past its timeout as failed, whether or not that has been saved."""
    if run.finished_at is None and run.timeout_at <= timezone.now():
        run.status, run.timed_out, run.finished_at = Run.Status.FAILED, True, run.timeout_at
    return run


def lock(row: TaskRow) -> None:
    """Take turns with the row's other writers. Read its state after this, not before."""
    if row.subject_id:
        owners.lock(row.subject_id)
    else:
        # Locking the application would make all of its runs wait for one another.
        list(type(row).objects.select_for_update(no_key=True).filter(id=row.id).values("id"))


@action(*READERS)
def read_run(actor: Actor, run_id: UUID) -> Run:
    """Show its content only through `mask_for`, which is what records a look by staff."""
    run = access_run(actor, run_id)
    require_purpose(actor, run)
    if isinstance(actor, AgentActor):
        note(actor, Action.RUN_READ, run)
    return run


def with_parts(run: Run) -> Run:
    calls = Prefetch("calls", ToolCall.objects.defer("arguments", "output"))
    prefetch_related_objects([run], "steps", "approvals__review", calls)
    return run


def calls_of(run: Run) -> QuerySet[ToolCall]:
    """Return them with their content, which `with_parts` leaves out."""
    return ToolCall.objects.filter(run=run)


def mask_for(actor: Actor, row: TaskRow) -> Mask:
    """Return a function that passes as much of the row's content as the actor may see."""
    if row.subject_id is None or not isinstance(actor, StaffActor):
        return lambda content: content
    reader = reveal_if_granted(actor, row.subject_id, Shown.RUNS, row)
    return lambda content: masked(reader, row.subject_id, content)


def within(actor: A, run: Run | None) -> A:
    """Return the actor as one whose events belong to the run's trail."""
    return replace(actor, correlation_id=run.correlation_id) if run else actor


def note(actor: Actor, what: Action, run: Run, result: str = "ok", **details: Detail) -> None:
    new_event = NewEvent(
        what, run, run.subject_id, Decision.ALLOW, result, details={"run_id": run.id, **details}
    )
    record_all(within(actor, run), [new_event])


def external_digest(actor: Actor, external_id: str) -> bytes:
    # An engine knows its own id and not the person, so this cannot be keyed from theirs.
    return keys.cipher(keys.TenantKey.LOOKUP.id(actor.tenant_id)).digest("run", external_id)
