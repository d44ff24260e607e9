"""Who is acting. An actor is made once per request or task, and every action takes one."""

import uuid
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import ActorType
from governance.errors import Forbidden
from governance.permissions import PERSON_PERMISSIONS, TEAM_ROLES, Permission, Role, permissions_of


@dataclass(frozen=True)
class GrantInUse:
    """A grant of access in use. Only `grants.reveals` gives one out."""

    id: UUID
    subject_id: UUID
    special_categories: bool


@dataclass(frozen=True, kw_only=True)
class Actor:
    type: ClassVar[ActorType]

    tenant_id: UUID
    id: UUID | None = None
    permissions: frozenset[Permission]
    subject_id: UUID | None = None  # the one person whom the actor is confined to
    key_id: UUID | None = None
    correlation_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    started_at: datetime = field(default_factory=timezone.now)
    grant: GrantInUse | None = None

    def sees(self, subject_id: UUID | None) -> bool:
        return self.grant is not None and self.grant.subject_id == subject_id

    @property
    def sees_special_categories(self) -> bool:
        return self.grant is not None and self.grant.special_categories

    def can(self, *any_of: Permission) -> bool:
        return not self.permissions.isdisjoint(any_of)

    def require(self, *any_of: Permission) -> None:
        if not self.can(*any_of):
            needed = " or ".join(any_of)
            raise Forbidden(_("This needs the permission %s.") % needed, code="permission_missing")


@dataclass(frozen=True, kw_only=True)
class AgentActor(Actor):
    type = ActorType.AGENT

    id: UUID
    application_id: UUID
    purposes: tuple[str, ...]
    sources: frozenset[str]
    sensitivities: frozenset[str]  # those up to its ceiling


@dataclass(frozen=True, kw_only=True)
class StaffActor(Actor):
    type = ActorType.STAFF

    id: UUID
    user_id: UUID
    roles: frozenset[Role]
    team_ids: frozenset[UUID]  # the teams that they review for
    own_subject_ids: frozenset[UUID]  # the same human as remembered, in any tenant

    def teams_for(self, permission: Permission) -> frozenset[UUID] | None:
        """Return the teams that the permission is confined to, or None if it covers the whole tenant.

        It reaches as far as a role that gives it, and borrows no reach from the holder's other roles.
        """
        return None if permission in permissions_of(self.roles - TEAM_ROLES) else self.team_ids

    def covers(self, permission: Permission, owner_id: UUID | None) -> bool:
        teams = self.teams_for(permission)
        return self.can(permission) and (teams is None or owner_id in teams)


@dataclass(frozen=True, kw_only=True)
class PersonActor(Actor):
    type = ActorType.PERSON

    subject_id: UUID
    permissions: frozenset[Permission] = PERSON_PERMISSIONS


@dataclass(frozen=True, kw_only=True)
class SystemActor(Actor):
    """A job, or the operator at the command line."""

    type = ActorType.SYSTEM

    permissions: frozenset[Permission] = frozenset(Permission)


# Of the request or job in hand, for log lines.
correlation_id: ContextVar[str | None] = ContextVar("correlation_id", default=None)
