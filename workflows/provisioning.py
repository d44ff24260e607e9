"""Applies a tenant's set-up from a file. It adds and updates what the file names, and removes nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from governance import tenants
from governance.actors import SystemActor
from governance.agents import api_keys, registry
from governance.db.locks import lock_name
from governance.errors import Invalid, Refusal
from governance.models import Agent, ApiKey, Purpose, Staff, Team, Tenant
from governance.people import teams
from governance.policy import purposes
from governance.staff import members
from governance.tenancy import INSTALLATION_ID, in_tenant


@dataclass(frozen=True, kw_only=True)
class TeamPlan:
    slug: str
    name: str = ""
    members: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class StaffPlan:
    email: str
    name: str = ""
    duties: members.Duties
    key: bool = False


@dataclass(frozen=True, kw_only=True)
class AgentPlan:
    spec: registry.AgentSpec
    subject: str | None = None  # binds its key


@dataclass(frozen=True, kw_only=True)
class Plan:
    slug: str
    name: str = ""
    purposes: Sequence["purposes.PurposeSpec"] = ()
    teams: Sequence[TeamPlan] = ()
    staff: Sequence[StaffPlan] = ()
    agents: Sequence[AgentPlan] = ()


def provision(plan: Plan) -> dict[str, str]:
    """Apply the whole plan or none of it. Return the keys that were made, by their holders' names."""
    with in_tenant(INSTALLATION_ID):
        lock_name(b"tenants")
        tenants.installation()
        with _entry("tenant"):
            tenant = Tenant.objects.filter(slug=plan.slug).first() or tenants.create_tenant(
                plan.slug, plan.name
            )
        with in_tenant(tenant.id):
            return _apply(SystemActor(tenant_id=tenant.id), plan)


def _apply(actor: SystemActor, plan: Plan) -> dict[str, str]:
    if plan.name:
        tenants.rename_tenant(actor, plan.name)
    for position, purpose in enumerate(plan.purposes):
        with _entry(f"purposes: {purpose.slug}"):
            exists = Purpose.objects.filter(slug=purpose.slug).exists()
            save = purposes.update_purpose if exists else purposes.create_purpose
            save(actor, replace(purpose, is_default=position == 0))
    if not Purpose.objects.exists():
        purposes.create_purpose(actor, purposes.FIRST_PURPOSE)
    for team in plan.teams:
        with _entry(f"teams: {team.slug}"):
            _team(actor, team)
    keys = {}
    for member in plan.staff:
        with _entry(f"staff: {member.email}"):
            keys[member.email] = _staff(actor, member)
    for agent in plan.agents:
        with _entry(f"agents: {agent.spec.slug}"):
            keys[agent.spec.slug] = _agent(actor, agent)
    return {name: key for name, key in keys.items() if key}


def _team(actor: SystemActor, plan: TeamPlan) -> None:
    if not Team.objects.filter(slug=plan.slug).exists():
        teams.create_team(actor, plan.slug, plan.name)
    elif plan.name:
        teams.rename_team(actor, plan.slug, plan.name)
    for external_id in plan.members:
        teams.add_member(actor, plan.slug, external_id)


def _staff(actor: SystemActor, plan: StaffPlan) -> str | None:
    user = members.vouched_user(plan.email, plan.name)
    membership = Staff.objects.filter(user=user, removed_at=None).first()
    membership = (
        members.update_staff(actor, membership.id, plan.duties)
        if membership
        else members.add_staff(actor, user, plan.duties)
    )
    # Running the file again replaces a key that has expired, and must not undo a revocation.
    latest = ApiKey.objects.filter(staff=membership).order_by("created_at").last()
    if plan.key and (latest is None or (latest.has_expired and latest.ends_at is None)):
        return api_keys.create_staff_key(actor, membership.id).secret
    return None


def _agent(actor: SystemActor, plan: AgentPlan) -> str | None:
    if agent := Agent.objects.filter(slug=plan.spec.slug).first():
        registry.update_agent(
            actor, replace(plan.spec, name=plan.spec.name or agent.name, enabled=agent.enabled)
        )
    else:
        agent = registry.register_agent(actor, plan.spec)
    if not ApiKey.objects.filter(agent=agent).exists():
        return api_keys.create_agent_key(actor, agent.slug, subject=plan.subject).secret
    return None


@contextmanager
def _entry(name: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        field = f"{name}: {refusal.field}" if isinstance(refusal, Invalid) else name
        raise Invalid(field, refusal.message) from None
