"""The memories that the portal and the console list and open."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from governance.actors import Actor, PersonActor
from governance.models.base import found
from governance.vocabulary import Scope
from memories.access.loaders import live, reachable
from memories.models import Memory
from memories.vocabulary import Status


def kept(actor: PersonActor) -> QuerySet[Memory]:
    """Leave out what still waits for the person's answer, and what has expired."""
    return reachable(actor).filter(
        status__in=[Status.ACTIVE, Status.SUPERSEDED], expires_at__gt=timezone.now()
    )


def access_kept(actor: PersonActor, memory_id: UUID) -> Memory:
    return found(kept(actor).filter(id=memory_id).first())


def private_memories(actor: Actor, subject_id: UUID) -> QuerySet[Memory]:
    return reachable(actor).filter(owner_id=subject_id)


def access_private(actor: Actor, memory_id: UUID) -> Memory:
    return found(reachable(actor).filter(id=memory_id, scope=Scope.USER).first())


def reachable_ids(actor: Actor, memory_ids: Collection[UUID]) -> set[UUID]:
    return set(reachable(actor).filter(id__in=memory_ids).values_list("id", flat=True))


def newest_of(subject_id: UUID) -> QuerySet[Memory]:
    """This takes no grant, so show the text of each only where `may_read` allows it."""
    return live().filter(owner_id=subject_id).order_by("-created_at")
