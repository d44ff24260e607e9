"""Opening and ending a session."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, AgentActor
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.models import Agent
from governance.models.base import found
from governance.people.subjects import find_subject
from governance.permissions import Permission
from governance.policy.purposes import purpose_for
from memories.extraction import requests
from workflows.models.sessions import Session, Turn
from workflows.state import content, custody
from workflows.state.sessions import access

MAX_NAME = 1024


@dataclass(frozen=True, kw_only=True, repr=False)
class Opening:
    subject: str | None = None
    name: str | None = None  # the caller's own, to find the session again
    purpose: str | None = None
    clean: bool | None = None
    agent_id: UUID | None = None  # whose it is, when a job opens it


@action(Permission.STATE_WRITE)
def open_session(actor: Actor, opening: Opening) -> tuple[Session, bool]:
    """Return the session, and whether it is new. One that has the name and has not ended is taken up."""
    name = content.exact("name", opening.name, MAX_NAME)
    purpose = purpose_for(actor, opening.purpose).slug
    agent_id = actor.id if isinstance(actor, AgentActor) else _agent(opening.agent_id).id
    subject_id = custody.person_named(actor, opening.subject)

    digest = access.name_digest(subject_id, agent_id, name) if name else None
    if digest:
        named = access.visible_sessions(actor).filter(subject_id=subject_id, name_digest=digest)
        if session := named.filter(ended_at=None).first():
            _check_same(session, opening)
            custody.require_purpose(subject_id, session.purpose)
            return session, False
        Session.objects.filter(subject_id=subject_id, name_digest=digest).update(name_digest=None)

    custody.require_purpose(subject_id, purpose)
    session = Session(
        subject_id=subject_id,
        agent_id=agent_id,
        purpose=purpose,
        name=name,
        name_digest=digest,
        is_clean=bool(opening.clean),
    )
    access.touch(session)
    session.save()
    record(
        actor, Action.SESSION_OPENED, session, subject_id=subject_id, purpose=purpose, clean=session.is_clean
    )
    return session, True


def find_sessions(actor: Actor, subject: str | None, name: str | None) -> QuerySet[Session]:
    sessions = access.visible_sessions(actor).select_related("subject")
    if subject is None and name is None:
        return sessions
    if subject is None and actor.subject_id is None:
        raise Invalid("subject", _("A name belongs to one person’s session. Name the person too."))
    person = find_subject(actor, subject) if subject is not None else None
    subject_id = person.id if person else actor.subject_id
    if subject_id is None:
        return sessions.none()
    sessions = sessions.filter(subject_id=subject_id)
    if name is None:
        return sessions
    return sessions.filter(name_digest=access.name_digest(subject_id, found(actor.id), name))


@action(Permission.STATE_WRITE)
def end_session(actor: AgentActor, session_id: UUID, *, extract: bool = False) -> Session:
    """End a session, which then takes no more turns but can be read until it expires."""
    session = access.unended_session(actor, session_id)
    if extract and session.is_clean:
        raise Conflict(_("Nothing is learned from a clean session."), code="session_clean")
    if extract and (turns := _latest_words(session)):
        subject = session.subject.external_id
        session.extraction_id = requests.request_extraction(actor, subject, turns, session.purpose).id
    session.ended_at = timezone.now()
    session.save()
    record(
        actor,
        Action.SESSION_ENDED,
        session,
        subject_id=session.subject_id,
        extraction_id=session.extraction_id,
    )
    return session


def _agent(agent_id: UUID | None) -> Agent:
    return found(Agent.objects.filter(id__in=[agent_id]).first())


def _check_same(session: Session, opening: Opening) -> None:
    """Someone who asks for a clean session must never be handed one that uses memory."""
    if opening.clean not in {None, session.is_clean} or opening.purpose not in {None, session.purpose}:
        message = _("A session of this name exists, with another purpose or value of clean.")
        raise Conflict(message, code="session_differs")


def _latest_words(session: Session) -> list[requests.Turn]:
    """Return what the two said, from as far back as one extraction takes."""
    spoken = access.turns_of(session).filter(role__in=[Turn.Role.USER, Turn.Role.ASSISTANT])
    turns, room = [], requests.MAX_CHARACTERS
    for turn in spoken.reverse()[: requests.MAX_TURNS]:
        room -= len(turn.content)
        if room < 0:
            break
        turns.append(requests.Turn(turn.role, turn.content, turn.said_at))
    return turns[::-1]
