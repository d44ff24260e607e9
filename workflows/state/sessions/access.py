"""Who reaches which session. Expiry is checked here, so it holds with no worker running."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.db.models import Q, QuerySet, Value
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.actors import Actor, AgentActor
from governance.errors import Conflict
from governance.models.base import found
from governance.people import owners
from governance.permissions import Permission
from governance.vault import keys
from workflows.models.sessions import Session, SessionValue, Turn, idle_limit
from workflows.state import custody


def expired(limit: timedelta | None = None) -> Q:
    now = timezone.now()
    return Q(kept_until__lte=now) | Q(active_at__lte=now - (limit or idle_limit()))


def visible_sessions(actor: Actor) -> QuerySet[Session]:
    """An agent reaches its own. Staff reach the rows, and need a grant for what is in them."""
    actor.require(Permission.STATE_READ, Permission.STATE_WRITE, Permission.AUDIT_READ)
    limit = idle_limit()
    sessions = Session.objects.annotate(idle_for=Value(limit)).exclude(
        custody.out_of_reach(actor, expired(limit))
    )
    if actor.subject_id:
        sessions = sessions.filter(subject_id=actor.subject_id)
    if isinstance(actor, AgentActor):
        sessions = sessions.filter(agent_id=actor.id, purpose__in=actor.purposes)
    return sessions


def access_session(actor: Actor, session_id: UUID) -> Session:
    return found(visible_sessions(actor).filter(id=session_id).first())


def readable_session(actor: Actor, session_id: UUID) -> Session:
    """After a no to its purpose, its agent can only end or clear it. The person still sees it."""
    session = access_session(actor, session_id)
    if isinstance(actor, AgentActor):
        custody.require_purpose(session.subject_id, session.purpose)
    return session


def locked_session(actor: Actor, session_id: UUID) -> Session:
    """Return the session as it stands once other writers of its person have finished."""
    owners.lock(access_session(actor, session_id).subject_id)
    return access_session(actor, session_id)


def writable_session(actor: Actor, session_id: UUID) -> Session:
    session = unended_session(actor, session_id)
    custody.require_purpose(session.subject_id, session.purpose)
    return session


def unended_session(actor: Actor, session_id: UUID) -> Session:
    custody.lock_for_writing(access_session(actor, session_id).subject_id)
    session = access_session(actor, session_id)
    if session.ended_at:
        raise Conflict(_("This session has ended. Open a new one."), code="session_ended")
    return session


def touch(session: Session) -> None:
    """Start its time of inactivity anew. The caller saves it."""
    session.active_at = timezone.now()
    session.kept_until = session.active_at + idle_limit()


def turns_of(session: Session) -> QuerySet[Turn]:
    return Turn.objects.filter(session=session, removed_at=None).defer("whole").order_by("position")


def opening_turns(sessions: Collection[Session]) -> QuerySet[Turn]:
    """Return the first thing that the person said in each session."""
    theirs = Turn.objects.filter(session__in=sessions, role=Turn.Role.USER, removed_at=None)
    return theirs.defer("whole").order_by("session_id", "position").distinct("session_id")


def values_of(session: Session) -> QuerySet[SessionValue]:
    return SessionValue.objects.filter(session=session, removed_at=None).order_by("created_at")


def name_digest(subject_id: UUID, agent_id: UUID, name: str) -> bytes:
    return keys.cipher(subject_id).digest("session", str(agent_id), name)


def turns_at(session: Session, positions: list[int]) -> QuerySet[Turn]:
    return turns_of(session).filter(position__in=positions)
