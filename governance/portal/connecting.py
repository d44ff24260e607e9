"""A person agrees that an MCP client may act as an agent for them.

It takes an address that was confirmed at the front door, and never a portal visit. An agent can make
itself a portal link, and could otherwise turn that into another agent's permissions for a month.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import PersonActor, SystemActor
from governance.auth import authorisations, mcp_clients, tokens
from governance.db.locks import lock_setup
from governance.errors import Conflict
from governance.events import record_all
from governance.models import AddressCheck, Agent, Authorisation, McpAccess, McpClient, Tenant
from governance.people import groups, subjects
from governance.permissions import Permission
from governance.portal import codes, settings
from governance.tenancy import current_tenant_id, in_tenant

SCOPES = Permission.MEMORIES_READ, Permission.MEMORIES_WRITE, Permission.MEMORIES_DELETE
CODE_LIFETIME = timedelta(minutes=5)


@dataclass(frozen=True, repr=False)
class Ask:
    """An authorisation request that has passed the protocol's checks."""

    client: McpClient
    redirect_uri: str
    scopes: Collection[str]
    code_challenge: str


@dataclass(frozen=True)
class Offer:
    agent: Agent
    permissions: list[str]
    digest: str  # of who is offered what, so that a page agrees to nothing but what it showed


def organisations_open_to(redirect_uri: str) -> list[Tenant]:
    ids = _open_to(McpAccess.before_entry.all(), redirect_uri).values("tenant_id")
    return [each for each in Tenant.objects.filter(id__in=ids) if _has_front_door(each)]


def offers(check: AddressCheck, ask: Ask) -> list[Offer]:
    """Anyone can confirm an address, and agents recall shared memories, so a stranger is offered nothing."""
    accesses = _open_to(McpAccess.objects.all(), ask.redirect_uri)
    if not subjects.find_subject(SystemActor(tenant_id=current_tenant_id()), check.address):
        accesses = accesses.filter(new_people_from__contains=[check.address.rpartition("@")[2]])
    made = (
        _offer(check, ask, each.agent) for each in accesses.select_related("agent").order_by("agent__name")
    )
    return [each for each in made if each.permissions]


@action(Permission.CONSENTS_WRITE)
def agree(system: SystemActor, check: AddressCheck, ask: Ask, digest: str) -> str:
    """Return the code for the client."""
    lock_setup()
    offer = next((each for each in offers(check, ask) if each.digest == digest), None)
    if offer is None or not check.confirmed:
        raise Conflict(
            _("Nothing was done, because this page was out of date. Read it again."), code="changed"
        )
    is_new = subjects.find_subject(system, check.address) is None
    subject = subjects.ensure_subject(system, check.address)
    subjects.lock_person(subject.id)
    if is_new and check.team_ids:
        groups.follow(system, check.address, check.team_ids)
    McpClient.objects.filter(id=ask.client.id).update(used=True)
    code = tokens.mint()
    authorisation = Authorisation.objects.create(
        subject=subject,
        agent=offer.agent,
        client=ask.client,
        redirect_uri=ask.redirect_uri,
        permissions=offer.permissions,
        purposes=offer.agent.purposes,
        ceiling=offer.agent.ceiling,
        expires_at=timezone.now() + CODE_LIFETIME,
        code_digest=tokens.digest(code),
        code_challenge=ask.code_challenge,
    )
    person = PersonActor(tenant_id=system.tenant_id, id=subject.id, subject_id=subject.id)
    record_all(person, [authorisations.event_for(Action.AUTHORISATION_GIVEN, authorisation)])
    codes.end(check)
    return code


def _open_to(accesses: QuerySet[McpAccess], redirect_uri: str) -> QuerySet[McpAccess]:
    return accesses.filter(agent__enabled=True, clients__overlap=mcp_clients.entries_allowing(redirect_uri))


def _has_front_door(tenant: Tenant) -> bool:
    with in_tenant(tenant.id):
        return settings.current().public_entry


def _offer(check: AddressCheck, ask: Ask, agent: Agent) -> Offer:
    permissions = [each.value for each in SCOPES if each in ask.scopes and each in agent.permissions]
    terms = repr((check.id, agent.id, permissions, agent.purposes, agent.ceiling))
    return Offer(agent, permissions, sha256(terms.encode()).hexdigest())
