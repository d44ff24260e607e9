"""From a credential to an actor. This runs before any tenant has been entered."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from governance.actors import Actor, AgentActor, StaffActor
from governance.auth import tokens
from governance.db import rows
from governance.models import Agent, ApiKey, Staff
from governance.permissions import Permission, Role, permissions_of
from governance.vocabulary import within

# Often enough to spot an unused key, seldom enough to keep a write off most requests.
LAST_USED_PRECISION = timedelta(minutes=5)
_KEY_AND_AGENT = f"""
SELECT {rows.columns(ApiKey, Agent)} FROM "governance_apikey"
LEFT JOIN "governance_agent" ON governance_agent.id = agent_id WHERE digest = %s
"""


def actor_for_key(secret: str) -> Actor | None:
    if not (found := rows.fetch(_KEY_AND_AGENT, tokens.digest(secret))):
        return None
    key, agent = rows.instance(ApiKey, found[0]), rows.joined(Agent, found[0])
    if not key.is_live or key.awaits_approval:
        return None
    now = timezone.now()
    if key.last_used_at is None or key.last_used_at < now - LAST_USED_PRECISION:
        ApiKey.before_entry.filter(id=key.id).update(last_used_at=now)
    if key.staff_id:
        staff = Staff.before_entry.get(id=key.staff_id)
        memberships = memberships_of(staff.user_id)
        return staff_actor(staff, memberships, key.id) if staff in memberships else None
    return agent_actor(agent, key) if agent and agent.enabled else None


def agent_actor(agent: Agent, key: ApiKey) -> AgentActor:
    granted = set(agent.permissions) & set(agent.permissions if key.permissions is None else key.permissions)
    return AgentActor(
        tenant_id=agent.tenant_id,
        id=agent.id,
        key_id=key.id,
        subject_id=key.subject_id,
        permissions=frozenset(map(Permission, granted)),
        application_id=agent.application_id,
        purposes=tuple(agent.purposes),
        sources=frozenset(agent.sources),
        sensitivities=within(agent.ceiling),
    )


def memberships_of(user_id: UUID) -> list[Staff]:
    """Return the user's place in each of their tenants, with the installation last."""
    memberships = Staff.before_entry.filter(user_id=user_id, removed_at=None).select_related("tenant", "user")
    return sorted(
        memberships, key=lambda membership: (membership.tenant.is_installation, membership.created_at)
    )


def staff_actor(staff: Staff, memberships: Sequence[Staff], key_id: UUID | None = None) -> StaffActor:
    roles = frozenset(map(Role, staff.roles))
    return StaffActor(
        tenant_id=staff.tenant_id,
        id=staff.id,
        key_id=key_id,
        user_id=staff.user_id,
        roles=roles,
        permissions=permissions_of(roles),
        team_ids=frozenset(staff.team_ids),
        own_subject_ids=frozenset(
            each
            for membership in memberships
            for each in (membership.subject_id, *membership.former_subject_ids)
            if each
        ),
    )
