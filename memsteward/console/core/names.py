"""Turns the ids in events and versions into names that link to their pages."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any
from uuid import UUID

from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from audit.vocabulary import ActorType
from governance.actors import StaffActor
from governance.agents.registry import all_agents, all_applications
from governance.models import Purpose, Subject
from governance.people.subjects import subjects_by_id
from governance.people.teams import all_teams
from governance.permissions import Permission
from governance.policy.purposes import purposes_of
from governance.staff.members import all_memberships
from governance.vocabulary import Scope
from workflows.exchange.connections.setup import all_connections


class Names:
    """Each kind of name costs one query, however many are asked for. Give the people's ids at the start."""

    def __init__(self, actor: StaffActor, subject_ids: Iterable[UUID | None] = ()) -> None:
        self._actor = actor
        self._subject_ids = {each for each in subject_ids if each}
        self._loaded: dict[object, dict[str, Any]] = {}

    def person(self, subject_id: Any) -> SafeString:
        if subject := self._subjects.get(str(subject_id)):
            return self._link(subject.external_id, Permission.SUBJECTS_LIST, "person", subject.id)
        return _plain(_("someone"))

    def agent(self, agent_id: Any) -> SafeString:
        if agent := self._find(all_agents, agent_id):
            return self._link(agent.name, Permission.SETUP_READ, "agent", agent.slug)
        return _plain(_("An agent of another organisation"))

    def staff(self, staff_id: Any) -> SafeString:
        if membership := self._find(all_memberships, staff_id):
            return (
                _plain(str(membership))
                if membership.removed_at
                else self._link(str(membership), Permission.SETUP_READ, "staff", membership.id)
            )
        return _plain(_("Staff of another organisation"))

    def holder(self, holder_id: Any) -> SafeString:
        return self.agent(holder_id) if self._find(all_agents, holder_id) else self.staff(holder_id)

    def team(self, team_id: Any) -> SafeString:
        if team := self._find(all_teams, team_id):
            return self._link(team.name, Permission.SETUP_READ, "team", team.slug)
        return _plain(_("a team"))

    def connection(self, connection_id: Any) -> SafeString:
        if connection := self._find(all_connections, connection_id):
            return self._link(connection.name, Permission.SETUP_READ, "connection", connection.id)
        return _plain(_("a connection"))

    def purpose(self, slug_or_id: Any) -> SafeString:
        if purpose := self._purposes.get(str(slug_or_id)):
            return self._link(purpose.name, Permission.SETUP_READ, "policy")
        return _plain(str(slug_or_id))

    def policy(self, number: int) -> SafeString:
        return self._link(_("policy version %d") % number, Permission.SETUP_READ, "policy_version", number)

    def upload(self, import_id: Any) -> SafeString:
        return self._link(_("an import"), Permission.JOBS_READ, "import", import_id)

    def incident(self, incident_id: Any) -> SafeString:
        return self._link(_("an incident"), Permission.INCIDENTS_READ, "incident", incident_id)

    def request(self, request_id: Any) -> SafeString:
        return self._link(_("a privacy request"), Permission.REQUESTS_READ, "request", request_id)

    def review(self, review_id: Any) -> SafeString:
        return self._link(_("a proposal"), Permission.REVIEWS_DECIDE, "review", review_id)

    def hold(self, hold_id: Any) -> SafeString:
        return self._link(_("a hold"), Permission.REQUESTS_READ, "hold", hold_id)

    def actor(self, actor_type: str, actor_id: Any) -> SafeString:
        naming = {ActorType.AGENT: self.agent, ActorType.STAFF: self.staff, ActorType.PERSON: self.person}
        return (
            _plain("Memsteward")
            if actor_type == ActorType.SYSTEM
            else naming[ActorType(actor_type)](actor_id)
        )

    def audience(self, scope: str, owner_id: Any) -> SafeString:
        """Name whom a shared memory is for, as in "a memory for …"."""
        if scope == Scope.TEAM:
            return format_html(_("the {} team"), self.team(owner_id))
        if scope == Scope.APPLICATION:
            return format_html(_("the {} application"), self._find(all_applications, owner_id) or "")
        return _plain(_("every organisation") if scope == Scope.GLOBAL else _("the whole organisation"))

    def owner(self, scope: str, owner_id: Any) -> str:
        """Name the owner of a shared memory in plain text, for a table's cell."""
        named = self._find(all_teams, owner_id) if scope == Scope.TEAM else None
        if scope == Scope.APPLICATION:
            return _("%s application") % (self._find(all_applications, owner_id) or "")
        return str(named or Scope(scope).label)

    def author(self, actor_type: str, actor_id: Any) -> str:
        unnamed = {ActorType.PERSON.value: _("A person"), ActorType.SYSTEM.value: "Memsteward"}
        named = self._find(all_agents, actor_id) or self._find(all_memberships, actor_id)
        return str(named or unnamed.get(actor_type, _("Another organisation")))

    def _link(self, name: str, needs: Permission, route: str, *args: object) -> SafeString:
        if not self._actor.can(needs):
            return _plain(name)
        return format_html('<a href="{}"><bdi>{}</bdi></a>', reverse(f"console:{route}", args=args), name)

    @cached_property
    def _subjects(self) -> dict[str, Subject]:
        return {str(key): row for key, row in subjects_by_id(self._actor, self._subject_ids).items()}

    def _find(self, load: Callable[[], Iterable[Any]], row_id: Any) -> Any:
        if load not in self._loaded:
            self._loaded[load] = {str(row.id): row for row in load()}
        return self._loaded[load].get(str(row_id))

    @cached_property
    def _purposes(self) -> dict[str, Purpose]:
        return {name: row for row in purposes_of(self._actor) for name in (row.slug, str(row.id))}


def _plain(name: str) -> SafeString:
    return format_html("<bdi>{}</bdi>", name)
