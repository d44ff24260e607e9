"""Adding to a conversation. The person's lock gives appends from any number of processes one order."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.permissions import Permission
from memories.screening.opaque import without_files
from workflows.models.sessions import Session, Turn
from workflows.state.content import said, screened, size_of
from workflows.state.sessions import access

MAX_AT_ONCE = 500
MAX_TURNS = 10_000
MAX_SESSION_BYTES = 32 * 1024 * 1024
MAX_TURN_BYTES = 1024 * 1024
MAX_ITEM_BYTES = 8 * MAX_TURN_BYTES  # with its files, which take no time to screen
MAX_REFERENCE_BYTES = 2000
MAX_CITATIONS = 50
# In characters. What is longer keeps its start and its end in the history, and can be fetched whole.
LONGEST_OUTPUT = 4000
LONGEST_MESSAGE = 32_000
_FIRST_YEAR = 1970


@dataclass(frozen=True, repr=False)
class NewTurn:
    role: str
    content: str | None = None
    item: Any = None  # a framework's own form of the turn, which is given back as it came
    tool: str | None = None
    ref: str | None = None  # where the caller keeps an output that it has not sent
    citations: Sequence[str] = ()
    approval_id: UUID | None = None
    said_at: datetime | None = None


@action(Permission.STATE_WRITE)
def append_turns(actor: Actor, session_id: UUID, new: Sequence[NewTurn]) -> list[Turn]:
    """Append all of them, with nothing in between, or none."""
    if not 1 <= len(new) <= MAX_AT_ONCE:
        raise Invalid("turns", _("Send 1 to %d turns at a time.") % MAX_AT_ONCE)
    access.access_session(actor, session_id)
    turns = [_screened_turn(each) for each in new]  # before the lock, as a large output takes a while
    session = access.writable_session(actor, session_id)
    _place(session, turns)
    Turn.objects.bulk_create(turns)
    access.touch(session)
    session.save()
    record(
        actor,
        Action.SESSION_APPENDED,
        session,
        subject_id=session.subject_id,
        first=turns[0].position,
        turns=len(turns),
        redacted=sum(turn.redacted for turn in turns),
    )
    return turns


def _screened_turn(new: NewTurn) -> Turn:
    if new.role not in Turn.Role.values:
        raise Invalid("role", _("Use one of: %s.") % ", ".join(Turn.Role.values))
    if new.content is None and new.item is None and not new.ref:
        raise Invalid("content", _("A turn needs content, an item or a ref."))
    if new.said_at and new.said_at.year < _FIRST_YEAR:
        raise Invalid("said_at", _("Use a time from %d on.") % _FIRST_YEAR)
    if len(new.citations) > MAX_CITATIONS:
        raise Invalid("citations", _("Use up to %d citations.") % MAX_CITATIONS)
    if size_of(without_files(new.item)) > MAX_TURN_BYTES:
        message = _("Use up to %d bytes, apart from images, sound and documents in base64.")
        raise Invalid("item", message % MAX_TURN_BYTES, code="too_long")
    content = said("content", new.content or "", MAX_TURN_BYTES)
    item = said("item", new.item, MAX_ITEM_BYTES, from_model=new.role == Turn.Role.ASSISTANT)
    tool = screened("tool", new.tool, MAX_REFERENCE_BYTES)
    ref = screened("ref", new.ref, MAX_REFERENCE_BYTES)
    citations = [screened("citations", each, MAX_REFERENCE_BYTES) for each in new.citations]
    kept = content, item, tool, ref, citations
    shown = _trimmed(content, LONGEST_OUTPUT if new.role == Turn.Role.TOOL else LONGEST_MESSAGE)
    return Turn(
        role=new.role,
        content=shown,
        whole=None if shown == content else content,
        trimmed=shown != content,
        item=item,
        tool=tool,
        ref=ref,
        citations=citations or None,
        approval_id=new.approval_id,
        said_at=min(new.said_at or timezone.now(), timezone.now()),
        size=size_of(kept),
        redacted=kept != (new.content or "", new.item, new.tool, new.ref, list(new.citations)),
    )


def _trimmed(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    # An output's verdict, or its error, is often in its last lines.
    start, end = longest * 3 // 4, longest // 5
    return f"{text[:start]}\n[{len(text) - start - end} characters left out]\n{text[-end:]}"


def _place(session: Session, turns: Sequence[Turn]) -> None:
    session.turn_count += len(turns)
    session.size += sum(turn.size for turn in turns)
    if session.turn_count > MAX_TURNS or session.size > MAX_SESSION_BYTES:
        message = _("A session holds up to %(turns)d turns and %(size)d MB. Open a new one.")
        raise Conflict(message % {"turns": MAX_TURNS, "size": MAX_SESSION_BYTES >> 20}, code="session_full")
    # Lists are paged by time, so time has to rise with position, whatever each server's clock says.
    latest = access.turns_of(session).reverse().values_list("created_at", flat=True).first()
    start = max(timezone.now(), latest or session.created_at)
    for offset, turn in enumerate(turns, 1):
        turn.session, turn.subject_id = session, session.subject_id
        turn.position = session.last_position + offset
        turn.created_at = start + timedelta(microseconds=offset)
    session.last_position += len(turns)
