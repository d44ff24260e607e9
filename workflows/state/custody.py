"""Whose sessions and runs may be used, and whose must be kept."""

from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from governance.actors import Actor, AgentActor
from governance.errors import Conflict, Invalid
from governance.people import holds, subjects
from governance.people.choices import choices_of
from governance.permissions import Permission
from governance.policy.purposes import purpose_for


def person_if_any(actor: Actor, subject: str | None) -> UUID | None:
    """Return the person named, or else the one whom the key is bound to, locked for writing."""
    subject_id = actor.subject_id if subject is None else subjects.ensure_subject(actor, subject).id
    if subject_id:
        lock_for_writing(subject_id)
    return subject_id


def person_named(actor: Actor, subject: str | None) -> UUID:
    if subject_id := person_if_any(actor, subject):
        return subject_id
    raise Invalid("subject", _("Name the person whom this is about."))


def lock_for_writing(subject_id: UUID) -> None:
    subjects.lock_person(subject_id)
    if choices_of(subject_id).restricted:
        message = _("This person’s data is restricted to storage, so nothing more can be kept about them.")
        raise Conflict(message, code="person_restricted")


def chosen_purpose(actor: AgentActor, named: str | None) -> str:
    """For a new run or thread."""
    return purpose_for(actor, named).slug if named else purpose_of(actor, None)


def purpose_of(actor: Actor, named: str | None) -> str:
    """Return the purpose of a run or thread: the one named, or else its agent's usual one, if it has any."""
    if named or not isinstance(actor, AgentActor):
        return named or ""
    return purpose_for(actor, None).slug if actor.purposes else ""


def has_ended(subject_id: UUID | None, purpose: str) -> bool:
    return choices_of(subject_id).has_ended(purpose)


def require_purpose(subject_id: UUID | None, purpose: str) -> None:
    if has_ended(subject_id, purpose):
        message = _("This person has said no to the purpose %s, so nothing is kept or supplied for it.")
        raise Conflict(message % purpose, code="purpose_ended")


def suspended() -> Q:
    """Match the rows of people whose data may be stored, and not used."""
    return _leaving() | Q(subject_id__in=holds.restricted_subject_ids())


def out_of_reach(actor: Actor, ended: Q) -> Q:
    """Match the rows that are gone for this actor. Those who place holds still reach what a hold keeps."""
    gone = ended | (suspended() if isinstance(actor, AgentActor) else _leaving())
    return gone & ~held() if actor.can(Permission.HOLDS_WRITE) else gone


def held() -> Q:
    """Match the rows that a deletion hides, and may not remove."""
    return Q(subject_id__in=holds.held_subject_ids())


def spared() -> Q:
    """Match the rows that age may not remove."""
    return Q(subject_id__in=holds.spared_subject_ids())


def _leaving() -> Q:
    return Q(subject_id__in=subjects.leaving_ids())
