"""Seeing and ending people's authorisations of MCP clients."""

from enum import StrEnum
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor, PersonActor
from governance.auth import mcp_clients
from governance.events import NewEvent, record_all
from governance.models import Authorisation
from governance.models.base import found
from governance.permissions import Permission
from governance.vault.models import JournalEntry

_ENDED = "authorisation.ended"


class Cause(StrEnum):
    WITHDRAWN = "withdrawn"  # by the person or an admin
    REVOKED = "revoked"  # by the client
    REUSED = "reused"  # a spent code or refresh token came again, so someone may have a copy
    EXPIRED = "expired"
    CLIENT_REMOVED = "client_removed"
    AGENT_OFF = "agent_off"
    IDS_CHANGED = "ids_changed"  # by a merge, or the loss of an alias that may have been their way in
    ERASED = "erased"


def visible_authorisations(actor: Actor) -> QuerySet[Authorisation]:
    """Return those in use: one whose code was never exchanged has connected nothing."""
    live = Authorisation.objects.filter(expires_at__gt=timezone.now()).exclude(access_digest=None)
    live = live.select_related("agent", "client", "subject")
    if isinstance(actor, PersonActor):
        return live.filter(subject_id=actor.subject_id)
    actor.require(Permission.SETUP_READ)
    return live


def newest_first(actor: Actor) -> QuerySet[Authorisation]:
    return visible_authorisations(actor).order_by("-created_at")


def narrowed(actor: Actor, agent: str | None, subject_id: UUID | None) -> QuerySet[Authorisation]:
    wanted = {"agent__slug": agent, "subject_id": subject_id}
    return visible_authorisations(actor).filter(**{name: each for name, each in wanted.items() if each})


@action(Permission.SETUP_WRITE, Permission.CONSENTS_WRITE)
def withdraw(actor: Actor, authorisation_id: UUID) -> None:
    authorisation = found(visible_authorisations(actor).filter(id=authorisation_id).first())
    end_all(actor, Cause.WITHDRAWN, id=authorisation.id)


def end_all(actor: Actor, cause: Cause, **which: object) -> None:
    """For an action that has its own reason to."""
    ending = list(Authorisation.objects.filter(**which).order_by("id").select_for_update())
    if not ending:
        return
    # What has expired is over in any backup too.
    if cause != Cause.EXPIRED and not journal.is_replaying():
        journal.write(_ENDED, [each.id for each in ending])
    record_all(actor, [event_for(Action.AUTHORISATION_ENDED, each, cause) for each in ending])
    Authorisation.objects.filter(id__in=[each.id for each in ending]).delete()


def end_expired(actor: Actor) -> None:
    end_all(actor, Cause.EXPIRED, expires_at__lte=timezone.now())


def event_for(act: Action, authorisation: Authorisation, result: str = "ok") -> NewEvent:
    return NewEvent(
        act,
        authorisation,
        authorisation.subject_id,
        result=result,
        details={
            "holder_id": authorisation.agent_id,
            "client_id": authorisation.client_id,
            "destination": mcp_clients.destination(authorisation.redirect_uri),
            "permissions": authorisation.permissions,
        },
    )


@journal.replays(_ENDED)
def _end_again(entry: JournalEntry) -> None:
    Authorisation.objects.filter(id=entry.target_id).delete()
