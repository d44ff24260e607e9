"""Bringing back a memory that lost a conflict to one that has since been removed.

It takes a decision: a person who deletes the winner has not said that the loser is true.
"""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import errors
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.events import record
from governance.journal import records
from governance.models import Owner
from governance.permissions import Permission
from memories.access.loaders import live, locked_memory
from memories.lifecycle import superseding
from memories.models import Conflict, Memory, Version
from memories.vocabulary import Restriction, Status

BEATEN = Q(status=Status.SUPERSEDED) | Q(valid_until__isnull=False)


def beaten_by(winner_ids: Collection[UUID], since: datetime | None = None) -> list[Memory]:
    """Return the memories that these have set aside or dated, and that no other living memory has."""
    loser_ids = {
        loser.id
        for conflict, winner, loser in _defeats(winner_ids)
        if winner.id in winner_ids and not (since and conflict.resolved_at and conflict.resolved_at < since)
    }
    return without_a_winner(loser_ids, apart_from=winner_ids)


def without_a_winner(memory_ids: Collection[UUID], apart_from: Collection[UUID] = ()) -> list[Memory]:
    """Return those that are set aside or dated for no living memory. A restore can lose the conflict too."""
    loser_ids = set(memory_ids) - {
        loser.id
        for conflict, winner, loser in _defeats(memory_ids)
        if winner.head_id and winner.id not in apart_from and not conflict.is_exception
    }
    losers = live().filter(BEATEN, id__in=loser_ids, expires_at__gt=timezone.now())
    return list(losers.exclude(restrictions__contains=[Restriction.QUARANTINED]).order_by("created_at"))


def has_outlived_its_winner(memory: Memory) -> bool:
    return bool((memory.is_superseded or memory.valid_until) and without_a_winner([memory.id]))


@action(Permission.REVIEWS_DECIDE)
def reinstate(actor: StaffActor, memory_id: UUID) -> Memory:
    """Bring back a shared memory. A private one is for its person, or for an incident."""
    with locked_memory(actor, memory_id) as (owner, memory):
        if memory.is_shared and not actor.covers(Permission.REVIEWS_DECIDE, memory.owner_id):
            raise errors.Forbidden(_("A reviewer decides only for their own teams."), code="not_your_team")
        if not (memory.is_shared and memory.tenant_id == actor.tenant_id and has_outlived_its_winner(memory)):
            message = _("Only a memory that was set aside for one that is gone can be brought back.")
            raise errors.Conflict(message, code="not_set_aside")
        bring_back(actor, owner, memory)
        return memory


def bring_back(actor: Actor, owner: Owner, memory: Memory) -> None:
    """The caller holds the owner's lock."""
    lost = [conflict.id for conflict, _winner, loser in _defeats([memory.id]) if loser == memory]
    Conflict.objects.filter(id__in=lost).delete()
    records.keep(Conflict, lost)
    if memory.valid_until:
        superseding.set_valid_until(owner, memory, None)
    superseding.put_back(owner, memory)
    # What was written while it was set aside has never been compared with it.
    Version.objects.filter(id=memory.shown.id).update(compared=False)
    record(actor, Action.MEMORY_REINSTATED, memory, subject_id=memory.subject_id, **memory.event_details)


def _defeats(memory_ids: Collection[UUID]) -> list[tuple[Conflict, Memory, Memory]]:
    """Return the decided conflicts that involve these memories, each with its winner and its loser."""
    involving = Conflict.objects.filter(Q(older_id__in=memory_ids) | Q(newer_id__in=memory_ids))
    return [
        (conflict, winner, loser)
        for conflict in involving.exclude(resolution="").select_related("older", "newer")
        for loser, winner in (conflict.sides, conflict.sides[::-1])
        # A shared memory that loses to a private one is left out for that person, and not set aside.
        if _has_lost(loser, conflict) and not (loser.is_shared and conflict.is_private)
    ]


def _has_lost(memory: Memory, conflict: Conflict) -> bool:
    """Keeping both with dates makes the older one a thing of the past, which is a defeat too."""
    if conflict.resolution == Conflict.Resolution.KEEP_BOTH:
        return memory.id == conflict.older_id and memory.valid_until is not None
    return memory.id == conflict.loser_id
