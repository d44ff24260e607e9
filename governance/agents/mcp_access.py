"""Which MCP clients people may connect to an agent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit
from uuid import UUID

from django.utils.translation import gettext as _

from audit.log import TOKEN
from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.agents.registry import access_agent, visible_agents
from governance.auth import authorisations, mcp_clients
from governance.auth.safeguards import asking
from governance.db.changes import assign
from governance.db.locks import lock_setup
from governance.errors import Invalid
from governance.events import record
from governance.journal import records
from governance.models import Agent, Authorisation, McpAccess
from governance.permissions import Permission

MAX_ENTRIES = 20
_DOMAIN = re.compile(r"(?=.{1,100}$)[a-z0-9-]+(?:\.[a-z0-9-]+)+")


@dataclass(frozen=True)
class Access:
    agent: Agent
    clients: list[str]
    waiting_clients: list[str]  # for a second approver
    new_people_from: list[str]


def access_of(actor: Actor, slug: str) -> Access:
    return _described([access_agent(actor, slug)])[0]


def of_every_agent(actor: Actor) -> list[Access]:
    return _described(list(visible_agents(actor).order_by("name")))


@action(Permission.SETUP_WRITE)
def set_access(
    actor: Actor,
    slug: str,
    *,
    clients: Sequence[str] | None = None,
    new_people_from: Sequence[str] | None = None,
) -> Access:
    """A client is sent private memories, as a model endpoint is, so a new one waits for a second approver."""
    lock_setup()
    before = access_of(actor, slug)
    wanted = [*before.clients, *before.waiting_clients] if clients is None else _clients(clients)
    domains = before.new_people_from if new_people_from is None else _domains(new_people_from)
    row, _is_new = McpAccess.objects.get_or_create(agent=before.agent)
    held = [each for each in wanted if each not in row.clients] if asking.is_required(actor) else []
    if set(held) != set(before.waiting_clients):
        asking.withdraw(actor, asking.waiting().filter(target_id=row.id))
        if held and isinstance(actor, StaffActor):
            asking.ask(actor, actor.id, asking.Kind.MCP_CLIENTS, row.id, {"clients": held})
            records.keep(McpAccess, [row.id])
    _save(actor, row, [each for each in wanted if each not in held], domains)
    return access_of(actor, slug)


def add_approved(actor: Actor, access_id: UUID, clients: Sequence[str]) -> None:
    row = McpAccess.objects.get(id=access_id)
    _save(actor, row, list(dict.fromkeys([*row.clients, *clients])), row.new_people_from)


def _save(actor: Actor, row: McpAccess, clients: list[str], domains: list[str]) -> None:
    if not assign(row, clients=clients, new_people_from=domains):
        return
    record(actor, Action.MCP_ACCESS_SET, row, holder_id=row.agent_id, clients=clients, domains=domains)
    in_use = Authorisation.objects.filter(agent_id=row.agent_id).values_list("id", "redirect_uri")
    barred = [each for each, uri in in_use if not mcp_clients.is_allowed(uri, clients)]
    authorisations.end_all(actor, authorisations.Cause.CLIENT_REMOVED, id__in=barred)


def _described(agents: list[Agent]) -> list[Access]:
    rows = {each.agent_id: each for each in McpAccess.objects.filter(agent__in=agents)}
    waiting = dict(
        asking.waiting().filter(kind=asking.Kind.MCP_CLIENTS).values_list("target_id", "additions")
    )
    return [
        Access(agent, row.clients, waiting.get(row.id, {}).get("clients", []), row.new_people_from)
        for agent in agents
        for row in [rows.get(agent.id) or McpAccess()]
    ]


def _clients(entries: Sequence[str]) -> list[str]:
    return _bounded("clients", [_client(each.strip()) for each in entries])


def _client(entry: str) -> str:
    if entry == mcp_clients.LOCAL:
        return entry
    if not (entry.startswith("https://") and mcp_clients.is_redirect(entry) and TOKEN.fullmatch(entry)):
        message = _("“%s” names no client. Use localhost, or an https address in lower case, with no query.")
        raise Invalid("clients", message % entry[:100])
    return mcp_clients.destination(entry) if urlsplit(entry).path in {"", "/"} else entry


def _domains(entries: Sequence[str]) -> list[str]:
    domains = [each.strip().lower().removeprefix("@") for each in entries]
    if wrong := [each for each in domains if not _DOMAIN.fullmatch(each)]:
        message = _("“%s” is no domain. Use one such as example.com, with no *.")
        raise Invalid("new_people_from", message % wrong[0][:100])
    return _bounded("new_people_from", domains)


def _bounded(field: str, entries: list[str]) -> list[str]:
    if len(entries) > MAX_ENTRIES:
        raise Invalid(field, _("List up to %d.") % MAX_ENTRIES)
    return list(dict.fromkeys(entries))
