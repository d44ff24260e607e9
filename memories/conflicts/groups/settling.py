"""Keeps some shared memories over others, as decided conflicts, each of which can be undone."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from governance import errors
from governance.actors import StaffActor
from governance.models import Owner
from governance.vocabulary import Scope
from memories.access.loaders import live
from memories.conflicts import resolving
from memories.conflicts.detection import Relation, compare
from memories.conflicts.flagging import involving
from memories.models import Conflict, Memory

Resolution = Conflict.Resolution


def winner_over(loser: Memory, kept: Iterable[Memory]) -> Memory | None:
    """One team's memory says nothing against another team's, since no recall need have both."""
    rivals = [each for each in kept if _meet(each, loser)]
    return min(
        rivals, key=lambda each: (bool(each.restrictions), each.owner_id != loser.owner_id), default=None
    )


def check(kept: Sequence[Memory], dropped: Sequence[Memory]) -> None:
    if any((winner := winner_over(each, kept)) and winner.restrictions for each in dropped):
        message = _("What you would keep is paused or quarantined, so agents would be left with neither.")
        raise errors.Conflict(message, code="kept_out_of_use")


def keep_only(
    actor: StaffActor, locked: Mapping[UUID, Owner], kept: Sequence[Memory], dropped: Sequence[Memory]
) -> list[Conflict]:
    """Return the conflicts that the dropped ones have lost. Those kept together are no conflict."""
    for one, other in combinations(kept, 2):
        if _meet(one, other) and not (conflict := _between(one, other)).resolution:
            resolving.carry_out(actor, conflict, locked, Resolution.DISMISS)
    lost = []
    for loser in dropped:
        if winner := winner_over(loser, kept):
            conflict = _between(winner, loser)
            conflict.merged_from = conflict.merged_number = None
            resolution = Resolution.KEEP_NEW if conflict.older == loser else Resolution.KEEP_OLD
            resolving.carry_out(actor, conflict, locked, resolution)
            lost.append(conflict)
    return lost


def _meet(one: Memory, other: Memory) -> bool:
    return one.owner_id == other.owner_id or Scope.TENANT in {one.scope, other.scope}


def _between(one: Memory, other: Memory) -> Conflict:
    known = (
        involving(one).filter(Q(older=other) | Q(newer=other)).select_related("older__head", "newer__head")
    )
    if conflict := known.first():
        return conflict
    older, newer = live().filter(id__in=[one.id, other.id]).order_by("head__observed_at", "head__created_at")
    judgement = compare(older.shown.content.text, newer.shown.content.text, None)
    kind = judgement.relation if judgement else Relation.CONTRADICTION
    conflict = Conflict(older=older, newer=newer, kind=kind, rule="reviewer")
    conflict.owner_id = conflict.narrowest[0].owner_id
    return conflict
