from dataclasses import replace
from uuid import UUID

from django.db.models import Model, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action, Decision
from governance.actions import action
from governance.actors import Actor, StaffActor, SystemActor
from governance.agents import api_keys, mcp_access, registry
from governance.auth.safeguards import approvers, asking, switches
from governance.auth.safeguards.asking import Kind, Status
from governance.auth.safeguards.second_person import objection
from governance.db.changes import assign
from governance.db.locks import lock_setup
from governance.errors import Conflict, Forbidden
from governance.journal import records
from governance.models import Agent, ApiKey, McpAccess, ModelEndpoint, SecondApproval, Staff
from governance.models.base import found
from governance.permissions import Permission
from governance.vocabulary import within


def visible_approvals(actor: Actor) -> QuerySet[SecondApproval]:
    actor.require(Permission.SETUP_READ)
    return SecondApproval.objects.select_related("asked_by__user", "decided_by__user")


def access_approval(actor: Actor, approval_id: UUID) -> SecondApproval:
    return found(visible_approvals(actor).filter(id=approval_id).first())


def waiting_approvals(actor: Actor) -> QuerySet[SecondApproval]:
    return visible_approvals(actor).filter(status=Status.WAITING).order_by("created_at")


def decided_approvals(actor: Actor) -> QuerySet[SecondApproval]:
    return visible_approvals(actor).exclude(status=Status.WAITING)


def target_of(approval: SecondApproval) -> Model | None:
    """Return the key, approver, endpoint or MCP access that it is about, if that still exists."""
    models: dict[str, type[Model]] = {
        Kind.KEY: ApiKey,
        Kind.APPROVER: Staff,
        Kind.ENDPOINT: ModelEndpoint,
        Kind.MCP_CLIENTS: McpAccess,
    }
    model = models.get(approval.kind)
    return model._default_manager.filter(id=approval.target_id).first() if model else None


def may_approve_alone(actor: StaffActor, approval: SecondApproval) -> bool:
    """When the second approver has left, the asker could make the change afresh, so they may finish it."""
    return approval.asked_by_id == actor.id and not approvers.has_second(actor.id, approval.target_id)


def objection_to(actor: StaffActor, approval: SecondApproval) -> Forbidden | None:
    return None if may_approve_alone(actor, approval) else objection(actor, approval.asked_by)


@action(Permission.ACCESS_ASK)
def approve(actor: StaffActor, approval_id: UUID) -> SecondApproval:
    approval = _lock(actor, approval_id)
    if refusal := objection_to(actor, approval):
        raise refusal
    alone = approval.asked_by_id == actor.id
    _close(actor, approval, Status.APPROVED)
    asking.note(actor, Action.SECOND_APPROVAL_GIVEN, approval, alone=alone)
    # The approver may lack the permission for the change itself: it is made on the word of both.
    system = SystemActor(tenant_id=actor.tenant_id, correlation_id=actor.correlation_id)
    match approval.kind:
        case Kind.KEY:
            ApiKey.objects.filter(id=approval.target_id).update(awaits_approval=False, made_alone=alone)
            records.keep(ApiKey, [approval.target_id])
        case Kind.ENDPOINT:
            ModelEndpoint.objects.filter(id=approval.target_id).update(awaits_approval=False)
            records.keep(ModelEndpoint, [approval.target_id])
        case Kind.WIDENING:
            harmless = _harmless_keys(approval.target_id)
            registry.update_agent(system, widened(approval))
            # This approval is what lets those keys read private memory.
            opened = harmless - _harmless_keys(approval.target_id)
            ApiKey.objects.filter(id__in=opened).update(made_alone=alone)
            records.keep(ApiKey, opened)
        case Kind.MCP_CLIENTS:
            mcp_access.add_approved(system, approval.target_id, approval.additions["clients"])
        case Kind.SWITCH_OFF:
            switches.set_safeguards(system, keys_need_approval=False)
    return approval


@action(Permission.ACCESS_ASK)
def decline(actor: StaffActor, approval_id: UUID) -> SecondApproval:
    """Saying no takes nobody else, so the asker can do it too."""
    approval = _lock(actor, approval_id)
    _close(actor, approval, Status.DECLINED)
    asking.note(actor, Action.SECOND_APPROVAL_DECLINED, approval, Decision.DENY)
    api_keys.end_now(actor, ApiKey.objects.filter(id=approval.target_id))
    return approval


def is_in_effect(approval: SecondApproval) -> bool:
    """A key can expire, and an agent be switched off, while its approval waits."""
    if approval.kind == Kind.KEY:
        return ApiKey.objects.filter(ApiKey.live(), id=approval.target_id, agent__enabled=True).exists()
    if approval.kind == Kind.MCP_CLIENTS:
        return McpAccess.objects.filter(id=approval.target_id, agent__enabled=True).exists()
    return (
        approval.kind != Kind.WIDENING or Agent.objects.filter(id=approval.target_id, enabled=True).exists()
    )


def widened(approval: SecondApproval) -> registry.AgentSpec:
    spec, added = registry.AgentSpec.of(Agent.objects.get(id=approval.target_id)), approval.additions
    return replace(
        spec,
        permissions=[*spec.permissions, *added["permissions"]],
        purposes=[*spec.purposes, *added["purposes"]],
        ceiling=spec.ceiling if added["ceiling"] in {None, *within(spec.ceiling)} else added["ceiling"],
    )


def _harmless_keys(agent_id: UUID) -> set[UUID]:
    keys = ApiKey.objects.filter(agent_id=agent_id, made_alone=True).select_related("agent")
    return {key.id for key in keys if asking.OPENS_PRIVATE.isdisjoint(key.reach)}


def _lock(actor: Actor, approval_id: UUID) -> SecondApproval:
    lock_setup()
    approval = access_approval(actor, approval_id)
    if not approval.is_waiting:
        raise Conflict(_("This has been decided or withdrawn already."), code="not_waiting")
    return approval


def _close(actor: StaffActor, approval: SecondApproval, status: SecondApproval.Status) -> None:
    assign(approval, status=status, decided_by_id=actor.id, decided_at=timezone.now())
