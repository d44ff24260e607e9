"""Teams whose members follow the groups of the people's identity provider, each time that one signs in."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.db.changes import assign
from governance.errors import Invalid
from governance.events import record
from governance.models import Team
from governance.people import subjects, teams
from governance.permissions import Permission

MAX_GROUPS = 50
MAX_GROUP = 256


@action(Permission.SETUP_WRITE)
def set_groups(actor: Actor, slug: str, groups: Sequence[str]) -> Team:
    team = teams.access_team(actor, slug)
    names = list(dict.fromkeys(filter(None, map(str.strip, groups))))
    if len(names) > MAX_GROUPS or any(len(each) > MAX_GROUP or not each.isprintable() for each in names):
        message = _("List up to %(groups)d groups, of up to %(length)d printable characters each.")
        raise Invalid("groups", message % {"groups": MAX_GROUPS, "length": MAX_GROUP})
    if assign(team, groups=names):
        record(actor, Action.TEAM_GROUPS_SET, team, groups=len(names))
    return team


def teams_following(groups: Collection[str]) -> list[UUID]:
    return [team.id for team in Team.objects.exclude(groups=[]) if not set(groups).isdisjoint(team.groups)]


@action(Permission.SETUP_WRITE)
def follow(actor: Actor, external_id: str, team_ids: Collection[UUID]) -> None:
    """Signing in makes no one known, and leaves alone the teams that follow no group."""
    subject = subjects.find_subject(actor, external_id)
    if subject is None:
        return
    subjects.lock_person(subject.id)
    present = set(teams.teams_of(subject.id))
    for team in Team.objects.exclude(groups=[]):
        if team.id in team_ids:
            teams.add_member(actor, team.slug, external_id)
        elif team in present:
            teams.remove_member(actor, team.slug, subject.id)
