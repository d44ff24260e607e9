"""Uses a staff member's grant to open one private memory. Other actors are returned unchanged."""

from dataclasses import replace
from typing import TypeVar
from uuid import UUID

from governance.actors import Actor, StaffActor
from governance.grants import reveals
from governance.grants.granting import live_grant
from governance.grants.reveals import Shown
from governance.models import AccessGrant
from governance.people.subjects import find_subject
from governance.permissions import Permission
from governance.vocabulary import Scope
from memories.access.loaders import live, reachable
from memories.models import Memory

A = TypeVar("A", bound=Actor)

# These would reach further than the grant, so such an actor is used for that one memory and nothing else.
_TO_CHANGE = {Permission.MEMORIES_WRITE, Permission.MEMORIES_DELETE, Permission.CONSENTS_WRITE}


def to_list(actor: A, external_id: str | None) -> A:
    subject = find_subject(actor, external_id) if external_id and isinstance(actor, StaffActor) else None
    return reveals.reveal_if_granted(actor, subject.id if subject else None, Shown.MEMORIES)


def to_read(actor: A, memory_id: UUID) -> A:
    grant = _grant_for(actor, memory_id)
    return reveals.reveal(actor, grant.subject_id, Shown.MEMORIES, Memory(id=memory_id)) if grant else actor


def to_correct(actor: A, memory_id: UUID) -> A:
    reader = to_read(actor, memory_id)
    return _empowered(reader) if reader.grant else actor


def to_pause_or_delete(actor: A, memory_id: UUID) -> A:
    grant = _grant_for(actor, memory_id)
    return _empowered(reveals.under(actor, grant)) if grant else actor


def _grant_for(actor: Actor, memory_id: UUID) -> AccessGrant | None:
    if not isinstance(actor, StaffActor):
        return None
    owner_id = live().filter(id=memory_id, scope=Scope.USER).values_list("owner_id", flat=True).first()
    grant = live_grant(actor, owner_id) if owner_id else None
    return grant if grant and reachable(reveals.under(actor, grant)).filter(id=memory_id).exists() else None


def _empowered(actor: A) -> A:
    return replace(actor, permissions=actor.permissions | _TO_CHANGE)
