"""Deleting a session, or a part of one.

Each deletion is journalled, so no restore undoes it. It first hides the row, and then removes it. Under a
hold the row stays, and retention removes it after the release.
"""

from datetime import datetime
from uuid import UUID

from django.utils import timezone

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor, PersonActor
from governance.events import record
from governance.people import owners
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from memories.models import Extraction
from workflows.models.sessions import Session, SessionValue, Turn
from workflows.state import custody
from workflows.state.sessions import access, queries

_CLEARED, _PART_REMOVED = "session.cleared", "session.part_removed"
_ALL_CLEARED = "session.all_cleared"


@action(Permission.STATE_WRITE)
def clear_session(actor: Actor, session_id: UUID) -> None:
    _clear(actor, access.locked_session(actor, session_id))


@action(Permission.STATE_WRITE)
def clear_own_sessions(actor: PersonActor) -> int:
    owners.lock(actor.subject_id)
    sessions = list(access.visible_sessions(actor))
    for session in sessions:
        _clear(actor, session)
    now = timezone.now()
    journal.write(_ALL_CLEARED, [actor.subject_id], at=now.isoformat())
    queries.clear_all(actor.subject_id, now)
    return len(sessions)


@action(Permission.STATE_WRITE)
def pop_turn(actor: Actor, session_id: UUID) -> Turn | None:
    """Remove the latest turn and return it. Its position is not used again."""
    session = access.writable_session(actor, session_id)
    turn = access.turns_of(session).last()
    if turn:
        remove_part(turn)
        record(actor, Action.SESSION_POPPED, session, subject_id=session.subject_id, position=turn.position)
    return turn


def remove_part(part: Turn | SessionValue) -> None:
    """The caller holds the person's lock, and records the event."""
    journal.write(_PART_REMOVED, [part.id])
    _drop_part(part)


def ever_deleted(session_id: UUID, turn_ids: list[UUID]) -> list[UUID]:
    """Return those of a session's turns whose deletion is in the journal, replayed or not."""
    if JournalEntry.objects.filter(kind=_CLEARED, target_id=session_id).exists():
        return turn_ids
    removed = JournalEntry.objects.filter(kind=_PART_REMOVED, target_id__in=turn_ids)
    return list(removed.values_list("target_id", flat=True))


def _clear(actor: Actor, session: Session) -> None:
    by_person = isinstance(actor, PersonActor)
    journal.write(_CLEARED, [session.id], by_person=by_person)
    record(actor, Action.SESSION_CLEARED, session, subject_id=session.subject_id, turns=session.turn_count)
    _drop(session, by_person)


def _drop(session: Session, by_person: bool) -> None:
    queries.clear_for(session)
    if by_person:  # a host that clears a chat which it has just ended still wants it learned from
        Extraction.objects.filter(id__in=[session.extraction_id], finished_at=None).delete()
    row = Session.objects.filter(id=session.id)
    row.update(kept_until=session.created_at, name_digest=None)
    row.exclude(custody.held()).delete()


def _drop_part(part: Turn | SessionValue) -> None:
    row = type(part).objects.filter(id=part.id)
    if row.filter(removed_at=None).update(removed_at=timezone.now()) and isinstance(part, Turn):
        session = Session.objects.get(id=part.session_id)
        session.turn_count, session.size = session.turn_count - 1, session.size - part.size
        if part.position <= session.summary_through:
            session.summary, session.summary_through, session.summary_model = None, 0, ""
        session.save()
    row.exclude(custody.held()).delete()


@journal.replays(_CLEARED)
def _clear_again(entry: JournalEntry) -> None:
    if session := Session.objects.filter(id=entry.target_id).first():
        owners.lock(session.subject_id)
        _drop(session, entry.facts.get("by_person", False))


@journal.replays(_ALL_CLEARED)
def _clear_all_again(entry: JournalEntry) -> None:
    queries.clear_all(entry.target_id, datetime.fromisoformat(entry.facts["at"]))


@journal.replays(_PART_REMOVED)
def _remove_again(entry: JournalEntry) -> None:
    part = (
        Turn.objects.filter(id=entry.target_id).first()
        or SessionValue.objects.filter(id=entry.target_id).first()
    )
    if part:
        owners.lock(part.subject_id)
        _drop_part(part)
