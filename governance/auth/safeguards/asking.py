"""Holds back what needs a second approver. Callers hold the set-up lock."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from audit.vocabulary import Action, Decision
from governance.actors import Actor, StaffActor
from governance.auth.safeguards import approvers
from governance.events import NewEvent, record_all
from governance.models import Agent, ApiKey, McpAccess, ModelEndpoint, SecondApproval, Staff
from governance.permissions import Permission, permissions_of
from governance.vocabulary import within

Kind, Status = SecondApproval.Kind, SecondApproval.Status

# A portal link opens the person's own pages, and passing on choices shows what waits for them.
OPENS_PRIVATE = frozenset(
    {
        Permission.MEMORIES_READ,
        Permission.STATE_READ,
        Permission.PORTAL_LINK,
        Permission.CONSENTS_WRITE,
        Permission.SUBJECTS_LINK,
        Permission.REQUESTS_ACCESS,
    }
)


def waiting() -> QuerySet[SecondApproval]:
    return SecondApproval.objects.filter(status=Status.WAITING)


def asked_by_others(actor: StaffActor) -> QuerySet[SecondApproval]:
    return waiting().exclude(asked_by_id=actor.id)


def is_waiting(target_id: UUID) -> bool:
    return waiting().filter(target_id=target_id).exists()


def is_required(actor: Actor) -> bool:
    """The operator's provisioning needs no second person, and nor does someone who has none to ask."""
    return isinstance(actor, StaffActor) and approvers.is_switched_on() and approvers.has_second(actor.id)


def hold_key(actor: Actor, key: ApiKey) -> None:
    """For a key that is about to be saved."""
    if not (key.agent and isinstance(actor, StaffActor)):
        return
    if OPENS_PRIVATE & set(key.reach) and is_required(actor):
        key.awaits_approval = True
        ask(actor, actor.id, Kind.KEY, key.id)
    else:
        key.made_alone = True


def hold_widening(actor: Actor, agent: Agent, wanted: dict[str, Any]) -> dict[str, Any]:
    """Return the part of a change to an agent that can be made at once."""
    added: dict[str, Any] = {
        "permissions": [
            name for name in wanted["permissions"] if name in OPENS_PRIVATE - set(agent.permissions)
        ],
        "purposes": [slug for slug in wanted["purposes"] if slug not in agent.purposes],
        "ceiling": None if wanted["ceiling"] in within(agent.ceiling) else wanted["ceiling"],
    }
    if not (any(added.values()) and isinstance(actor, StaffActor) and is_required(actor)):
        return wanted
    # What an approver is reading must not grow meanwhile, so nothing is added while a request waits.
    matters = OPENS_PRIVATE & set(wanted["permissions"]) or is_waiting(agent.id)
    is_connectable = McpAccess.objects.filter(agent=agent).exclude(clients=[]).exists()
    if not (matters and (is_connectable or any(key.is_live for key in agent.keys.all()))):
        return wanted
    ask(actor, actor.id, Kind.WIDENING, agent.id, added)
    return wanted | {
        "permissions": [name for name in wanted["permissions"] if name not in added["permissions"]],
        "purposes": [slug for slug in wanted["purposes"] if slug not in added["purposes"]],
        "ceiling": agent.ceiling if added["ceiling"] else wanted["ceiling"],
    }


def hold_endpoint(actor: Actor, endpoint: ModelEndpoint, url: str, checks_conflicts: bool) -> None:
    """For one that is about to be changed. Whoever runs it reads what it is sent."""
    sends_more = url != endpoint.url or checks_conflicts > endpoint.checks_conflicts
    if sends_more or endpoint.awaits_approval:
        withdraw(actor, waiting().filter(target_id=endpoint.id))
        endpoint.awaits_approval = False
        if isinstance(actor, StaffActor) and is_required(actor):
            endpoint.awaits_approval = True
            ask(actor, actor.id, Kind.ENDPOINT, endpoint.id)


def hold_approver(
    actor: Actor, membership: Staff, sponsor_id: UUID | None, former_roles: Iterable[str] = ()
) -> None:
    """An admin can accept their own invitation under another address, so their word makes no approver."""
    gained = permissions_of(membership.roles) - permissions_of(former_roles)
    is_new_approver = Permission.ACCESS_ASK in gained and approvers.is_switched_on()
    if not (sponsor_id and is_new_approver):
        return
    # Someone who was once declined stays unconfirmed until a new request is approved, if need be alone.
    if approvers.has_second(sponsor_id, membership.id) or membership.id in approvers.unconfirmed():
        ask(actor, sponsor_id, Kind.APPROVER, membership.id)


def ask(
    actor: Actor,
    asker_id: UUID,
    kind: SecondApproval.Kind,
    target_id: UUID,
    additions: dict[str, Any] | None = None,
) -> None:
    earlier = waiting().filter(target_id=target_id)
    withdraw(actor, [each for each in earlier if _asks_no_more(each.additions, additions or {})])
    approval = SecondApproval.objects.create(
        kind=kind, target_id=target_id, additions=additions or {}, asked_by_id=asker_id
    )
    note(actor, Action.SECOND_APPROVAL_ASKED, approval, Decision.HOLD)


def _asks_no_more(earlier: dict[str, Any], later: dict[str, Any]) -> bool:
    ceilings = within(later["ceiling"]) if later.get("ceiling") else ()
    return earlier.get("ceiling") in {None, *ceilings} and all(
        set(earlier.get(name, ())) <= set(later.get(name, ())) for name in ("permissions", "purposes")
    )


def withdraw(actor: Actor, approvals: Iterable[SecondApproval]) -> None:
    for approval in approvals:
        approval.status, approval.decided_at = Status.WITHDRAWN, timezone.now()
        approval.save(update_fields=["status", "decided_at"])
        note(actor, Action.SECOND_APPROVAL_WITHDRAWN, approval)


def note(
    actor: Actor, event: Action, approval: SecondApproval, decision: Decision = Decision.ALLOW, **more: bool
) -> None:
    details = {"kind": approval.kind, "target_id": approval.target_id, **approval.additions, **more}
    record_all(actor, [NewEvent(event, approval, None, decision, approval_id=approval.id, details=details)])
