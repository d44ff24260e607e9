"""Which conflicts an actor can see. One that involves a private memory is its person's alone."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.actors import Actor, StaffActor
from governance.models import Subject
from governance.models.base import found
from governance.permissions import Permission
from governance.vocabulary import Scope
from memories.access.loaders import reachable
from memories.models import Conflict, Memory
from memories.vocabulary import Status

NEWS = timedelta(days=14)  # for how long the portal announces an update
FAINT = Q(kind=Conflict.Kind.UPDATE, resolution="", asked_id=None)  # no one is asked about these
_SIDES = "older", "newer"
_WORDINGS = "older__head", "newer__head", "newer__pending"


def undecided() -> Q:
    return Q(resolution="") & _both_in_use()


def _both_in_use() -> Q:
    sides = {
        "status": Status.ACTIVE,
        "restrictions": [],
        "head__isnull": False,
        "expires_at__gt": timezone.now(),
    }
    return Q(**{f"{side}__{name}": value for side in _SIDES for name, value in sides.items()})


def visible_conflicts(actor: Actor) -> QuerySet[Conflict]:
    actor.require(Permission.MEMORIES_READ, Permission.REVIEWS_DECIDE)
    conflicts = Conflict.objects.filter(older__head__isnull=False, newer__head__isnull=False).select_related(
        *_WORDINGS
    )
    ids = reachable(actor).values("id")
    if isinstance(actor, StaffActor):
        if (teams := actor.teams_for(Permission.REVIEWS_DECIDE)) is not None:
            ids = ids.filter(owner_id__in=teams)
        return conflicts.exclude(owner__scope=Scope.USER).filter(older__in=ids, newer__in=ids)
    private = Q(owner__scope=Scope.USER) & (
        Q(older__in=ids, older__scope=Scope.USER) | Q(newer__in=ids, newer__scope=Scope.USER)
    )
    asked = Q(asked_id=actor.subject_id) if actor.subject_id else Q(pk__in=[])
    return conflicts.filter(private | asked | Q(older__in=ids, newer__in=ids))


def listed_conflicts(actor: Actor) -> QuerySet[Conflict]:
    """Their wordings are fetched apart, since Postgres takes long to plan a filter beside so many joins."""
    return visible_conflicts(actor).select_related(None).prefetch_related(*_WORDINGS)


def open_conflicts(actor: Actor) -> QuerySet[Conflict]:
    return visible_conflicts(actor).filter(undecided())


def access_conflict(actor: Actor, conflict_id: UUID) -> Conflict:
    return found(visible_conflicts(actor).filter(id=conflict_id).first())


def to_decide(actor: Actor) -> QuerySet[Conflict]:
    return open_conflicts(actor).exclude(FAINT)


def unanswered(actor: Actor) -> QuerySet[Conflict]:
    return to_decide(actor).filter(advice="").order_by("-created_at")


def involving(actor: Actor, memory: Memory) -> QuerySet[Conflict]:
    return visible_conflicts(actor).filter(Q(older=memory) | Q(newer=memory))


def recent_updates(actor: Actor) -> QuerySet[Conflict]:
    updates = visible_conflicts(actor).filter(automatic=True, older__status=Status.SUPERSEDED)
    return updates.filter(resolved_at__gt=timezone.now() - NEWS).order_by("-resolved_at")


def updates_among(memories: Collection[Memory]) -> dict[UUID, Conflict]:
    """Return, by the id of either side, the latest update that stands."""
    updates = Conflict.objects.filter(
        Q(older__in=memories) | Q(newer__in=memories),
        automatic=True,
        older__status=Status.SUPERSEDED,
        older__expires_at__gt=timezone.now(),
        older__head__isnull=False,
        newer__head__isnull=False,
    )
    ordered = updates.select_related("older__head", "newer__head").order_by("resolved_at")
    return {side: each for each in ordered for side in each.pair}


def conflicts_of(actor: Actor, subject: Subject | None) -> QuerySet[Conflict]:
    return visible_conflicts(actor).filter(owner__in=[subject.id] if subject else [])


def own_or_shared(actor: Actor) -> QuerySet[Conflict]:
    """Return the conflicts of the person whom the actor is bound to, or else those of shared memories."""
    conflicts = visible_conflicts(actor)
    if actor.subject_id:
        return conflicts.filter(owner_id=actor.subject_id)
    return conflicts.exclude(owner__scope=Scope.USER)
