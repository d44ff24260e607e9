"""Which agents and people a shared memory would reach. Its reviewer is shown this."""

from dataclasses import dataclass

from django.db.models import QuerySet

from governance.models import Agent, Subject, TeamMember, Tenant
from governance.permissions import Permission
from governance.vocabulary import Scope, Sensitivity, within
from memories.models import Memory, Version


@dataclass(frozen=True)
class Reach:
    people: int = 0
    agents: int = 0
    organisations: int = 1


def reach_of(memory: Memory, version: Version | None = None) -> Reach:
    if memory.scope == Scope.GLOBAL:
        return Reach(organisations=Tenant.objects.exclude(id=memory.tenant_id).count())
    members = TeamMember.objects.filter(team_id=memory.owner_id)
    people = members.count() if memory.scope == Scope.TEAM else Subject.objects.count()
    return Reach(people, readers_of(memory, version).count())


def readers_of(memory: Memory, version: Version | None = None) -> QuerySet[Agent]:
    """Return this organisation's agents whose purposes, permissions and ceiling admit the version."""
    sensitivity = (version or memory.shown).sensitivity
    agents = Agent.objects.filter(
        enabled=True,
        purposes__contains=[memory.purpose],
        permissions__contains=[Permission.MEMORIES_READ],
        ceiling__in=[each for each in Sensitivity.values if sensitivity in within(each)],
    )
    return agents.filter(application_id=memory.owner_id) if memory.scope == Scope.APPLICATION else agents
