import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, Max, QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor
from governance.auth import authorisations
from governance.auth.safeguards import asking
from governance.db.changes import assign
from governance.db.locks import lock_setup
from governance.db.slugs import check_slug, name_for, new_slug
from governance.errors import Invalid
from governance.events import record
from governance.models import Agent, ApiKey, Application, Purpose
from governance.models.base import found
from governance.people import owners
from governance.permissions import AGENT_PERMISSIONS, Permission
from governance.policy.purposes import purpose_for
from governance.tenancy import INSTALLATION_ID
from governance.vault.models import JournalEntry
from governance.vocabulary import CLAIMABLE_SOURCES, Scope, Sensitivity, Source

_GRANTED = "agent.granted"


@dataclass(frozen=True, kw_only=True)
class AgentSpec:
    slug: str
    name: str = ""
    application: str = ""  # by default, one of the agent's own
    purposes: Sequence[str] = ()  # by default, the tenant's default
    sources: Sequence[str] = (Source.USER_STATEMENT, Source.MODEL_INFERENCE)
    permissions: Sequence[str] = (Permission.MEMORIES_READ, Permission.MEMORIES_WRITE)
    ceiling: str = Sensitivity.SENSITIVE
    enabled: bool = True

    @classmethod
    def of(cls, agent: Agent) -> "AgentSpec":
        return cls(
            slug=agent.slug,
            name=agent.name,
            application=agent.application.slug,
            purposes=agent.purposes,
            sources=agent.sources,
            permissions=agent.permissions,
            ceiling=agent.ceiling,
            enabled=agent.enabled,
        )


def visible_agents(actor: Actor) -> QuerySet[Agent]:
    actor.require(Permission.SETUP_READ)
    return Agent.objects.select_related("application")


def access_agent(actor: Actor, slug: str) -> Agent:
    return found(visible_agents(actor).filter(slug=slug).first())


def all_agents() -> QuerySet[Agent]:
    """An agent's name is no secret within its tenant, so this takes no actor."""
    return Agent.objects.order_by("name")


def agents_by_id() -> dict[UUID, Agent]:
    return all_agents().in_bulk()


def readers_for(purpose: str) -> QuerySet[Agent]:
    return all_agents().filter(purposes__contains=[purpose], permissions__contains=[Permission.MEMORIES_READ])


def with_key_use(agents: QuerySet[Agent]) -> QuerySet[Agent]:
    return agents.annotate(
        live_keys=Count("keys", filter=ApiKey.live("keys__")), last_used_at=Max("keys__last_used_at")
    )


def all_applications() -> QuerySet[Application]:
    return Application.objects.order_by("slug")


def slug_for(name: str, application: str) -> str:
    """An application of its own gets the agent's slug, which must not put it into an existing one."""
    in_use = () if application else Application.objects.values_list("slug", flat=True)
    return new_slug(name, Agent, in_use)


@action(Permission.SETUP_WRITE)
def register_agent(actor: Actor, spec: AgentSpec) -> Agent:
    lock_setup()
    if actor.tenant_id == INSTALLATION_ID:
        raise Invalid("slug", _("Agents belong to an organisation, not to the installation."))
    if Agent.objects.filter(slug=check_slug(spec.slug)).exists():
        raise Invalid("slug", _("Another agent has this name already."), code="taken")
    agent = Agent.objects.create(slug=spec.slug, **_values(actor, spec))
    record(actor, Action.AGENT_CREATED, agent, **_grants(agent))
    return agent


@action(Permission.SETUP_WRITE)
def update_agent(actor: Actor, spec: AgentSpec) -> Agent:
    lock_setup()
    agent = access_agent(actor, spec.slug)
    values = asking.hold_widening(actor, agent, _values(actor, spec))
    reach = {name: values[name] for name in ("enabled", *_grants(agent))}
    if any(getattr(agent, name) != value for name, value in reach.items()):
        journal.write(_GRANTED, [agent.id], **reach)
    application_id = agent.application_id
    if changed := assign(agent, **values):
        record(actor, Action.AGENT_UPDATED, agent, changed=changed, enabled=agent.enabled, **_grants(agent))
    if not agent.enabled:
        authorisations.end_all(actor, authorisations.Cause.AGENT_OFF, agent=agent)
    elif agent.application_id != application_id:  # whose memories no one has agreed to let a client read
        authorisations.end_all(actor, authorisations.Cause.WITHDRAWN, agent=agent)
    return agent


@journal.replays(_GRANTED)
def _grant_again(entry: JournalEntry) -> None:
    # A purpose that was added after the backup is gone again.
    known = set(Purpose.objects.values_list("slug", flat=True))
    purposes = [slug for slug in entry.facts["purposes"] if slug in known]
    Agent.objects.filter(id=entry.target_id).update(**entry.facts | {"purposes": purposes})


def chosen(field: str, values: Sequence[str], allowed: Collection[str]) -> list[str]:
    """Return the values without repeats, if all are allowed."""
    if not set(values) <= set(allowed):
        raise Invalid(field, _("Choose among: %s.") % ", ".join(allowed))
    return [str(value) for value in dict.fromkeys(values)]


def _values(actor: Actor, spec: AgentSpec) -> dict[str, Any]:
    purposes = spec.purposes or [purpose_for(actor, None).slug]
    return {
        "name": name_for(spec.slug, spec.name),
        "purposes": chosen("purposes", purposes, list(Purpose.objects.values_list("slug", flat=True))),
        "sources": chosen("sources", spec.sources, CLAIMABLE_SOURCES),
        "permissions": chosen("permissions", spec.permissions, AGENT_PERMISSIONS),
        "application": _application(check_slug(spec.application or spec.slug, "application")),
        "ceiling": chosen("ceiling", [spec.ceiling], Sensitivity.values)[0],
        "enabled": spec.enabled,
    }


def _grants(agent: Agent) -> dict[str, Any]:
    return {
        "permissions": agent.permissions,
        "purposes": agent.purposes,
        "sources": agent.sources,
        "ceiling": agent.ceiling,
    }


def _application(slug: str) -> Application:
    if application := Application.objects.filter(slug=slug).first():
        return application
    return Application.objects.create(id=owners.create(Scope.APPLICATION, uuid.uuid4()).id, slug=slug)
