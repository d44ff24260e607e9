"""Turns an actor and a resource into an audit event."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Model
from prometheus_client import Counter

from audit import log
from audit.inserting import Statement
from audit.models import Event
from audit.vocabulary import Action, Decision
from governance.actors import Actor, AgentActor, StaffActor
from governance.errors import Forbidden
from governance.journal import records
from governance.models import PolicyVersion
from governance.tenancy import current_tenant_id, current_work, in_tenant

_DECISIONS = Counter("memsteward_decisions", "Audit events recorded", ["action", "decision"])


@dataclass(frozen=True)
class NewEvent:
    action: Action
    resource: Model | None = None
    subject_id: UUID | None = None
    decision: Decision = Decision.ALLOW
    result: str = "ok"
    approval_id: UUID | None = None
    model: str = ""
    details: dict[str, log.Detail] = field(default_factory=dict)
    tool_name: str = ""
    input_reference: UUID | None = None
    policy_version: int | None = None  # that it was judged under, in the actor's tenant; else the present


def record(
    actor: Actor,
    action: Action,
    resource: Model | None = None,
    *,
    subject_id: UUID | None = None,
    **details: log.Detail,
) -> None:
    """Record an allowed act. `record_all` takes the rest of an event's columns."""
    record_all(actor, [NewEvent(action, resource, subject_id, details=details)])


def record_all(
    actor: Actor, new_events: Iterable[NewEvent], rows: Iterable[Model] = (), along: Sequence[Statement] = ()
) -> None:
    """The `rows` that the events tell of, and the statements `along`, go in the same round trip."""
    new_events, is_abroad = list(new_events), current_tenant_id() != actor.tenant_id
    events = [_event(actor, new_event, current_tenant_id()) for new_event in new_events]
    log.append(_stamped(events, anew=is_abroad), rows, along)
    transaction.on_commit(partial(_count, new_events))
    for new_event in new_events:
        records.notice(new_event.action, new_event.resource)
    # Acting on a global memory concerns the installation and the actor's own tenant.
    if is_abroad:
        with in_tenant(actor.tenant_id):
            log.append(_stamped([_event(actor, new_event, actor.tenant_id) for new_event in new_events]))


def record_whatever_follows(
    actor: Actor, new_event: NewEvent, resource: tuple[str, UUID] | None = None
) -> None:
    """Record what has happened even if the present transaction rolls back, once that has ended."""
    event = _event(actor, new_event, actor.tenant_id)
    if resource:
        event.resource_type, event.resource_id = resource

    def write() -> None:
        with in_tenant(actor.tenant_id):
            log.append(_stamped([event]))
        _count([new_event])

    current_work().afterwards.append(write)


def record_refusal(actor: Actor, attempted: str, refusal: Forbidden) -> None:
    if not refusal.audited:
        refusal.audited = True
        details: dict[str, log.Detail] = {"attempted": attempted}
        denial = NewEvent(
            Action.ACCESS_DENIED, None, actor.subject_id, Decision.DENY, refusal.code, details=details
        )
        record_whatever_follows(actor, denial, refusal.resource)


def _count(new_events: Iterable[NewEvent]) -> None:
    for each in new_events:
        _DECISIONS.labels(each.action, each.decision).inc()


def _stamped(events: list[Event], *, anew: bool = False) -> list[Event]:
    """Give the version of the present tenant's policy to those that have none or, `anew`, to all."""
    if unstamped := [event for event in events if anew or event.policy_version is None]:
        number = PolicyVersion.in_force().number
        for event in unstamped:
            event.policy_version = number
    return events


def _event(actor: Actor, new_event: NewEvent, tenant_id: UUID) -> Event:
    resource = new_event.resource
    return Event(
        tenant_id=tenant_id,
        correlation_id=actor.correlation_id,
        actor_type=actor.type,
        actor_id=actor.id,
        actor_role=",".join(sorted(actor.roles)) if isinstance(actor, StaffActor) else "",
        agent_id=actor.id if isinstance(actor, AgentActor) else None,
        subject_id=new_event.subject_id,
        action=new_event.action,
        resource_type=(resource._meta.model_name or "") if resource else "",
        resource_id=resource.pk if resource else None,
        tool_name=new_event.tool_name,
        model=new_event.model,
        input_reference=new_event.input_reference,
        policy_decision=new_event.decision,
        policy_version=new_event.policy_version,
        approval_id=new_event.approval_id or (actor.grant.id if actor.grant else None),
        result=new_event.result,
        details=new_event.details | ({"key_id": actor.key_id} if actor.key_id else {}),
    )
