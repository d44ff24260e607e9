"""Reading a session: in full, as a window on its latest turns, or as a summary and that window."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, PersonActor, StaffActor
from governance.events import record
from governance.grants.reveals import Shown, reveal
from governance.models.base import found
from governance.permissions import Permission
from memories.access.masking import masked
from workflows.models.sessions import Session, SessionValue, Turn
from workflows.state.sessions import access
from workflows.state.sessions.summaries import Summary, summarise

WINDOW = 10


class Strategy(StrEnum):
    FULL = "full"
    WINDOW = "window"
    SUMMARY = "summary"


@dataclass(frozen=True, repr=False)
class History:
    turns: list[Turn]
    summary: Summary | None = None
    omitted: int = 0  # older turns that neither of the two covers


@action(Permission.STATE_READ)
def read_history(actor: Actor, session_id: UUID, strategy: str = "full", last: int = WINDOW) -> History:
    return history_of(actor, _read(actor, session_id, strategy), Strategy(strategy), last)


@action(Permission.STATE_READ, Permission.AUDIT_READ)
def read_turns(actor: Actor, session_id: UUID) -> QuerySet[Turn]:
    return access.turns_of(_read(actor, session_id, "turns"))


@action(Permission.STATE_READ)
def read_turn(actor: Actor, session_id: UUID, position: int) -> Turn:
    """Return a turn with nothing trimmed."""
    turn = found(read_turns(actor, session_id).filter(position=position).first())
    turn.content, turn.trimmed = turn.whole or turn.content, False
    return turn


@action(Permission.STATE_READ, Permission.AUDIT_READ)
def read_values(actor: Actor, session_id: UUID) -> list[SessionValue]:
    return list(access.values_of(_read(actor, session_id, "values")))


def mask_for(actor: Actor, session: Session) -> Callable[[Any], Any]:
    """Return a function that passes as much of the session's content as the actor may see.

    Staff are refused without a grant, and with one their look is recorded.
    """
    if not isinstance(actor, StaffActor):
        return lambda content: content
    reader = reveal(actor, session.subject_id, Shown.SESSIONS, session)
    return lambda content: masked(reader, session.subject_id, content)


def history_of(actor: Actor, session: Session, strategy: Strategy, last: int) -> History:
    """The caller records the read."""
    if strategy == Strategy.WINDOW:
        latest = list(access.turns_of(session).reverse()[:last])[::-1]
        return History(latest, omitted=max(session.turn_count - len(latest), 0))
    turns = list(access.turns_of(session))
    summary = summarise(actor, session, turns, last) if strategy == Strategy.SUMMARY else None
    return History([turn for turn in turns if not summary or turn.position > summary.through], summary)


def _read(actor: Actor, session_id: UUID, part: str) -> Session:
    session = access.readable_session(actor, session_id)
    if not isinstance(actor, PersonActor | StaffActor):  # `mask_for` records a look by staff
        record(actor, Action.SESSION_READ, session, subject_id=session.subject_id, part=part)
    return session
