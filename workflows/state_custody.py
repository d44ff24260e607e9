"""Whose sessions and runs may be used, and whose must be kept."""

from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from governance import owners, restricted
from governance.actors import Actor, AgentActor
from governance.choices import choices_of
from governance.errors import Conflict, Invalid
from governance.subjects import ensure_subject


def person_named(actor: Actor, subject: str | None) -> UUID:
    subject_id = actor.subject_id if subject is None else ensure_subject(actor, subject).id
    if subject_id is None:
        raise Invalid("subject", _("Name the person whom this is about."))
    return subject_id


def lock_for_writing(owner_id: UUID) -> None:
    owners.lock(owner_id)
    if choices_of(owner_id).restricted:
        message = _("This person’s data is restricted to storage, so nothing more can be kept about them.")
        raise Conflict(message, code="person_restricted")


def out_of_reach(actor: Actor) -> Q:
    """Match the rows of people whose data the actor may not use now."""
    return Q(subject_id__in=restricted.subject_ids() if isinstance(actor, AgentActor) else [])


def spared() -> Q:
    """Match the rows that neither retention nor a deletion may remove yet."""
    return Q(subject_id__in=restricted.subject_ids())
