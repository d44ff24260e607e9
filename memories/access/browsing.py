"""The memories that the portal and the console list and open."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from governance.actors import Actor, PersonActor
from governance.models.base import found
from governance.vocabulary import Scope
from memories.access.loaders import live, may_read, reachable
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


def shared_texts(actor: Actor, memory_ids: Collection[UUID]) -> dict[UUID, str]:
    shared = reachable(actor).filter(id__in=memory_ids).exclude(scope=Scope.USER)
    return {each.id: each.shown.content.text for each in shared if may_read(actor, each, each.shown)}


def newest_of(subject_id: UUID) -> QuerySet[Memory]:
    """This takes no grant, so show the text of each only where `may_read` allows it."""
    return live().filter(owner_id=subject_id).order_by("-created_at")


def kept_among(actor: PersonActor, memory_ids: Collection[UUID]) -> list[Memory]:
    return list(kept(actor).filter(id__in=memory_ids).order_by("-created_at"))


def narrowed(
    memories: QuerySet[Memory],
    *,
    ids: Collection[UUID] | None = None,
    author_id: UUID | None = None,
    source: str | None = None,
    since: datetime | None = None,
) -> QuerySet[Memory]:
    """All but `ids` are about the present wording."""
    wanted = {"head__author_id": author_id, "head__source": source, "head__created_at__gt": since}
    memories = memories.filter(**{name: value for name, value in wanted.items() if value})
    return memories if ids is None else memories.filter(id__in=ids)


def origins_of(memories: QuerySet[Memory]) -> tuple[set[UUID | None], set[str]]:
    """Return who wrote their present wordings, and from which sources."""
    pairs = set(memories.order_by().values_list("head__author_id", "head__source").distinct())
    return {author for author, _source in pairs}, {source for _author, source in pairs}
