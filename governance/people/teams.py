import uuid
from collections.abc import Collection
from uuid import UUID

from django.db.models import Count, QuerySet
from django.dispatch import Signal
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor
from governance.db.changes import assign
from governance.db.locks import lock_setup
from governance.db.slugs import check_slug, name_for
from governance.errors import Invalid
from governance.events import record
from governance.models import Team, TeamMember
from governance.models.base import found
from governance.people import owners
from governance.people.subjects import ensure_subject
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from governance.vocabulary import Scope

_MEMBER_REMOVED = "member.removed"

member_added = Signal()  # with `member`, inside the transaction


def visible_teams(actor: Actor) -> QuerySet[Team]:
    actor.require(Permission.SETUP_READ)
    return Team.objects.annotate(member_count=Count("members"))


def access_team(actor: Actor, slug: str) -> Team:
    return found(visible_teams(actor).filter(slug=slug).first())


def all_teams() -> QuerySet[Team]:
    """A team's name is no secret within its tenant, so this takes no actor."""
    return Team.objects.order_by("name")


def teams_among(team_ids: Collection[UUID]) -> QuerySet[Team]:
    return all_teams().filter(id__in=team_ids)


def teams_of(subject_id: UUID) -> QuerySet[Team]:
    return all_teams().filter(members__subject_id=subject_id)


def members_of(team: Team) -> QuerySet[TeamMember]:
    return team.members.select_related("subject")


def named_team(slug: str, field: str = "team") -> Team:
    """Load a team that a request's body names, where a wrong name is bad input."""
    team = Team.objects.filter(slug=slug).first()
    if team is None:
        raise Invalid(field, _("No team has that short name."), code="unknown_team")
    return team


@action(Permission.SETUP_WRITE)
def create_team(actor: Actor, slug: str, name: str = "") -> Team:
    lock_setup()
    team = Team(id=uuid.uuid4(), slug=check_slug(slug), name=name_for(slug, name))
    if Team.objects.filter(slug=slug).exists():
        raise Invalid("slug", _("Another team has this name already."), code="taken")
    owners.create(Scope.TEAM, team.id)
    team.save(force_insert=True)
    record(actor, Action.TEAM_CREATED, team)
    return access_team(actor, slug)


@action(Permission.SETUP_WRITE)
def rename_team(actor: Actor, slug: str, name: str) -> Team:
    team = access_team(actor, slug)
    if assign(team, name=name_for(slug, name)):
        record(actor, Action.TEAM_UPDATED, team)
    return team


@action(Permission.SETUP_WRITE)
def add_member(actor: Actor, slug: str, external_id: str) -> TeamMember:
    team = access_team(actor, slug)
    member, added = TeamMember.objects.get_or_create(team=team, subject=ensure_subject(actor, external_id))
    if added:
        record(actor, Action.MEMBER_ADDED, team, subject_id=member.subject_id)
        member_added.send(TeamMember, member=member)
    return member


@action(Permission.SETUP_WRITE)
def remove_member(actor: Actor, slug: str, subject_id: UUID) -> None:
    team = access_team(actor, slug)
    member = found(team.members.select_for_update().filter(subject_id=subject_id).first())
    journal.write(_MEMBER_REMOVED, [member.id])
    member.delete()
    record(actor, Action.MEMBER_REMOVED, team, subject_id=subject_id)


@journal.replays(_MEMBER_REMOVED)
def _remove_member_again(entry: JournalEntry) -> None:
    TeamMember.objects.filter(id=entry.target_id).delete()
