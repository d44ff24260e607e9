"""Named values that last as long as their session: "just for today", or a model's working notes."""

from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.errors import Conflict
from governance.events import record
from governance.models.base import found
from governance.people import holds
from governance.permissions import Permission
from governance.vault import keys
from workflows.models.sessions import Session, SessionValue
from workflows.state import content
from workflows.state.sessions import access, clearing

MAX_VALUES = 200
MAX_NAME = 1024
MAX_VALUE_BYTES = 64 * 1024


@action(Permission.STATE_WRITE)
def set_value(actor: Actor, session_id: UUID, name: str, value: Any) -> SessionValue:
    access.access_session(actor, session_id)
    content.exact("name", name, MAX_NAME)
    # Screened under its name, which is what gives away {"password": ...}.
    (kept,) = content.screened("value", {name: value}, MAX_VALUE_BYTES).values()
    session = access.writable_session(actor, session_id)
    row = _named(session, name)
    if row and holds.is_held(session.subject_id):
        clearing.remove_part(row)  # a hold keeps the old value too
        row = None
    if row is None:
        if access.values_of(session).count() >= MAX_VALUES:
            raise Conflict(_("A session holds up to %d values.") % MAX_VALUES, code="session_full")
        row = SessionValue(
            session=session, subject_id=session.subject_id, name=name, name_digest=name_digest(session, name)
        )
    row.value, row.redacted, row.updated_at = kept, kept != value, timezone.now()
    row.save()
    access.touch(session)
    session.save()
    record(actor, Action.SESSION_VALUE_SET, session, subject_id=session.subject_id, value_id=row.id)
    return row


@action(Permission.STATE_WRITE)
def remove_value(actor: Actor, session_id: UUID, name: str) -> None:
    session = access.locked_session(actor, session_id)
    row = found(_named(session, name))
    clearing.remove_part(row)
    record(actor, Action.SESSION_VALUE_REMOVED, session, subject_id=session.subject_id, value_id=row.id)


def _named(session: Session, name: str) -> SessionValue | None:
    return access.values_of(session).filter(name_digest=name_digest(session, name)).first()


def name_digest(session: Session, name: str) -> bytes:
    return keys.cipher(session.subject_id).digest("session value", str(session.id), name)
