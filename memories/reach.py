"""Whom a shared memory would reach, for its reviewer."""

from dataclasses import dataclass

from governance.models import Agent, Subject, TeamMember, Tenant
from governance.permissions import Permission
from governance.vocabulary import Scope
from memories.models import Memory


@dataclass(frozen=True)
class Reach:
    people: int = 0
    agents: int = 0
    organisations: int = 1


def reach_of(memory: Memory) -> Reach:
    if memory.scope == Scope.GLOBAL:
        return Reach(organisations=Tenant.objects.exclude(id=memory.tenant_id).count())
    agents = Agent.objects.filter(
        enabled=True, purposes__contains=[memory.purpose], permissions__contains=[Permission.MEMORIES_READ]
    )
    if memory.scope == Scope.APPLICATION:
        agents = agents.filter(application_id=memory.owner_id)
    members = TeamMember.objects.filter(team_id=memory.owner_id)
    return Reach(members.count() if memory.scope == Scope.TEAM else Subject.objects.count(), agents.count())
