"""Records a clash as a conflict, and settles it at once if it is a sure update of a private memory.

Setting aside a true memory is worse than keeping a stale one, so any doubt leaves both in use.
"""

from datetime import timedelta
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from audit.vocabulary import Action
from governance import policy
from governance.actors import Actor
from governance.events import record
from governance.people import owners
from governance.people.choices import choices_of
from governance.policy import Treatment
from governance.vocabulary import Source
from memories.access.loaders import live
from memories.conflicts.detection import Relation
from memories.conflicts.finding import PROPOSED, UPDATE, Clash, could_replace_whole
from memories.lifecycle import superseding
from memories.models import Conflict, Derivation, Memory, Version
from memories.versions import authority
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Kind

_AS_LONG = timedelta(days=1)


def involving(memory: Memory) -> QuerySet[Conflict]:
    return Conflict.objects.filter(Q(older=memory) | Q(newer=memory))


def flag(actor: Actor, version: Version, clash: Clash) -> None:
    """The caller holds the lock on the narrower owner. Either side may have changed since it was judged."""
    ours, other = (live().filter(id=each).first() for each in (version.memory_id, clash.other.id))
    if ours is None or other is None or ours.is_superseded:
        return
    is_sure = clash.is_sure and version.is_new and other.shown.number == clash.other.version
    judgement, is_faint = clash.judgement, clash.is_faint
    if other.is_superseded:  # by another of the same batch, which this one may replace in turn
        lost = Conflict.objects.filter(older=other, automatic=True).values("newer_id")
        other = live().filter(id__in=lost).exclude(id=ours.id).first()
        judgement, is_sure, is_faint = UPDATE, False, True
    if other is None or involving(ours).filter(Q(older=other) | Q(newer=other)).exists():
        return
    older, newer = sorted([ours, other], key=lambda each: (each.shown.observed_at, each.shown.created_at))
    conflict = Conflict(older=older, newer=newer, kind=judgement.relation, rule=judgement.rule)
    narrower = ours if ours in conflict.narrowest else conflict.narrowest[0]
    conflict.owner_id = narrower.owner_id
    conflict.outdates = judgement.relation == Relation.CONTRADICTION and _can_outdate(older, newer)
    if is_sure and conflict.outdates and _can_set_aside(older, newer):
        _update(actor, conflict)
        return
    if is_faint and not conflict.outdates:
        return
    if is_faint:
        conflict.kind = Conflict.Kind.UPDATE
    conflict.save(force_insert=True)
    details = {"kind": conflict.kind, "pair": conflict.pair, **narrower.event_details}
    record(actor, Action.CONFLICT_FOUND, conflict, subject_id=narrower.subject_id, **details)


def flag_proposed(actor: Actor, memory_id: UUID, other_id: str, other_version: int) -> None:
    """A model has said that a new memory replaces another."""
    ours, other = (live().filter(id=each).first() for each in (memory_id, other_id))
    if ours and other and other.is_serving and other.shown.number == other_version:
        older, newer = other.shown.content.text, ours.shown.content.text
        clash = Clash(Snapshot.of(other, other.shown), PROPOSED, is_sure=could_replace_whole(older, newer))
        flag(actor, ours.shown, clash)


def _can_outdate(older: Memory, newer: Memory) -> bool:
    """A guess may be put before what the person told an agent, but not before what they typed themselves."""
    old, new = older.shown, newer.shown
    if older.owner_id != newer.owner_id or (_is_undated(new) and old.source != Source.IMPORT):
        return False
    is_vouched_for = old.source in authority.FIRST_HAND or old.confirmed_at is not None
    is_doubtful = is_vouched_for or new.source in authority.UNTRUSTED
    return older.is_shared or not is_doubtful or _rank(new) >= _rank(old)


def _can_set_aside(older: Memory, newer: Memory) -> bool:
    old, new = older.shown, newer.shown
    # What has a key is its writer's to replace, and what has happened stays true.
    is_ours_to_change = not (
        older.is_shared or older.was_put_back or old.content.key or old.kind == Kind.EPISODE
    )
    takes_its_place = (new.standing or not old.standing) and not (new.expiry_requested or _is_undated(new))
    return (
        is_ours_to_change
        and takes_its_place
        and newer.expires_at >= older.expires_at - _AS_LONG
        and not Derivation.objects.filter(parent=older).exists()  # an undo could not take those out of review
        and all(each.is_serving and not each.shown.is_special for each in (older, newer))
        and _rank(new) >= _rank(old)
        and (old.reaffirmed_at or old.observed_at) <= new.observed_at
        and policy.active().rules.automatic_updates == Treatment.ALLOW
        and not choices_of(older.owner_id).restricted
    )


def _rank(version: Version) -> int:
    return authority.rank(Source.USER_STATEMENT if version.confirmed_at else version.source)


def _is_undated(version: Version) -> bool:
    """An imported row without a date counts as seen just now, though it may be years old."""
    return version.source == Source.IMPORT and version.created_at - version.observed_at < timedelta(minutes=1)


def _update(actor: Actor, conflict: Conflict) -> None:
    older, resolution = conflict.older, Conflict.Resolution.KEEP_NEW
    conflict.resolution, conflict.resolved_at, conflict.automatic = resolution, timezone.now(), True
    conflict.save(force_insert=True)
    superseding.set_aside(actor, owners.lock(older.owner_id), conflict, older)
    details = {"subject_id": older.subject_id, "pair": conflict.pair, **older.event_details}
    record(actor, Action.CONFLICT_RESOLVED, conflict, resolution=resolution, automatic=True, **details)
    record(actor, Action.MEMORY_SUPERSEDED, older, rule=conflict.rule, **details)
