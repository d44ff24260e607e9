"""An authorisation's code and tokens. They are no API keys, so only the MCP server can accept one.

Each refresh replaces both tokens in the one row. Nothing piles up, and nothing outlives the row.
"""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from audit.vocabulary import Action
from governance.actors import AgentActor, SystemActor
from governance.auth import authorisations, mcp_clients, tokens
from governance.auth.authentication import LAST_USED_PRECISION, agent_actor
from governance.auth.authorisations import Cause
from governance.events import record_all
from governance.models import ApiKey, Authorisation, McpClient
from governance.tenancy import in_tenant
from governance.vocabulary import within

ACCESS_PREFIX = "msk_access_"  # screening knows a secret that starts with msk_
ACCESS_LIFETIME = timedelta(hours=1)
# No refresh extends it: the next sign-in is how we learn that someone has left the company, or a group.
LIFETIME = timedelta(days=30)


@dataclass(frozen=True)
class Tokens:
    access: str = field(repr=False)
    refresh: str = field(repr=False)
    seconds: int
    permissions: list[str]


def actor_for_token(token: str) -> AgentActor | None:
    now = timezone.now()
    held = _live().filter(access_digest=tokens.digest(token), access_expires_at__gt=now)
    row = held.select_related("agent").annotate(allowed=F("agent__mcp_access__clients")).first()
    if row is None or not mcp_clients.is_allowed(row.redirect_uri, row.allowed or []):
        return None
    if row.last_used_at is None or row.last_used_at < now - LAST_USED_PRECISION:
        Authorisation.before_entry.filter(id=row.id).update(last_used_at=now)
    # It acts as a bound key would, and its id stands where a key's does in the trail.
    as_key = ApiKey(id=row.id, subject_id=row.subject_id, permissions=row.permissions)
    actor = agent_actor(row.agent, as_key)
    purposes = tuple(each for each in actor.purposes if each in row.purposes)
    sensitivities = actor.sensitivities & within(row.ceiling)
    return replace(actor, purposes=purposes, sensitivities=sensitivities) if purposes else None


def with_code(client: McpClient, code: str) -> Authorisation | None:
    return _live().filter(client=client, code_digest=tokens.digest(code)).first()


def with_refresh_token(client: McpClient, token: str) -> Authorisation | None:
    """A spent token finds it too."""
    return _live().filter(client=client, family_digest=tokens.digest(_family(token))).first()


def issue(authorisation: Authorisation, refresh_token: str | None) -> Tokens | None:
    """Spend the refresh token or, with none, the code. If it was spent already, end the authorisation."""
    system, now = SystemActor(tenant_id=authorisation.tenant_id), timezone.now()
    with in_tenant(authorisation.tenant_id):
        row = Authorisation.objects.select_for_update().filter(id=authorisation.id).first()
        if row is None:
            return None
        presented = tokens.digest(refresh_token) if refresh_token else b""
        if presented != bytes(row.refresh_digest or b""):
            authorisations.end_all(system, Cause.REUSED, id=row.id)
            return None
        if refresh_token is None:
            row.expires_at = now + LIFETIME
        family = _family(refresh_token) if refresh_token else tokens.mint("msk_refresh_")
        access, refresh = tokens.mint(ACCESS_PREFIX), tokens.mint(f"{family}.")
        row.access_digest, row.refresh_digest, row.family_digest = map(
            tokens.digest, (access, refresh, family)
        )
        row.access_expires_at = min(now + ACCESS_LIFETIME, row.expires_at)
        row.save()
        result = "renewed" if refresh_token else "ok"
        record_all(system, [authorisations.event_for(Action.TOKEN_ISSUED, row, result)])
    return Tokens(access, refresh, int((row.access_expires_at - now).total_seconds()), row.permissions)


def revoke(client: McpClient, token: str) -> None:
    """Either token ends the whole authorisation."""
    by_access = Authorisation.before_entry.filter(client=client, access_digest=tokens.digest(token))
    if row := by_access.first() or with_refresh_token(client, token):
        with in_tenant(row.tenant_id):
            authorisations.end_all(SystemActor(tenant_id=row.tenant_id), Cause.REVOKED, id=row.id)


def _live() -> QuerySet[Authorisation]:
    return Authorisation.before_entry.filter(expires_at__gt=timezone.now(), agent__enabled=True)


def _family(refresh_token: str) -> str:
    return refresh_token.partition(".")[0]
