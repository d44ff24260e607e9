"""Deciding a conflict, and taking the decision back."""

from collections.abc import Mapping
from datetime import datetime
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import errors
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.db.changes import assign
from governance.errors import Forbidden, Invalid
from governance.events import record
from governance.models import Owner, TeamMember
from governance.people import owners
from governance.permissions import Permission
from governance.vocabulary import Scope
from memories.access.conflicts import access_conflict, open_conflicts
from memories.access.loaders import versions_of
from memories.lifecycle import lineage, superseding
from memories.models import Conflict, Memory
from memories.versions import transitions
from memories.vocabulary import Outcome
from memories.writing import writes

Resolution = Conflict.Resolution

_DECIDE = Permission.CONSENTS_WRITE, Permission.REVIEWS_DECIDE


@action(*_DECIDE)
def resolve(
    actor: Actor,
    conflict_id: UUID,
    resolution: Resolution,
    *,
    seen: str | None = None,
    text: str = "",
    since: datetime | None = None,
) -> Conflict:
    """`text` is the merged wording. `since` is when the newer one became true, if both are kept."""
    conflict, locked = _lock(actor, conflict_id)
    if not open_conflicts(actor).filter(id=conflict_id).exists() or seen not in {None, conflict.seen}:
        raise errors.Conflict(
            _("This changed, or was decided, after you opened it."), code="conflict_changed"
        )
    if not conflict.is_private and not isinstance(actor, StaffActor):
        return _advise(actor, conflict, resolution)
    if conflict.merge_waits:
        message = _("A merged wording waits for approval. Withdraw it before you decide otherwise.")
        raise errors.Conflict(message, code="merge_waits")
    if resolution == Resolution.KEEP_BOTH and since and not conflict.can_be_dated:
        raise Invalid("since", _("The older one still holds for others, so it cannot be given an end here."))
    conflict.merged_from = conflict.merged_number = None
    if resolution == Resolution.MERGE:
        _merge(actor, conflict, text)
    carry_out(actor, conflict, locked, resolution, since)
    return conflict


def carry_out(
    actor: Actor,
    conflict: Conflict,
    locked: Mapping[UUID, Owner],
    resolution: Resolution,
    since: datetime | None = None,
) -> None:
    # A merge that waits decides nothing yet: `superseding.finish_merges` does, if it is approved.
    if not conflict.merge_waits:
        conflict.resolution, conflict.resolved_at = resolution, timezone.now()
    for memory in conflict.narrowest:
        if memory.id == conflict.loser_id:
            superseding.set_aside(actor, locked[memory.owner_id], conflict, memory)
        elif resolution == Resolution.KEEP_BOTH and memory == conflict.older:
            until = since or conflict.newer.shown.observed_at
            superseding.set_valid_until(locked[memory.owner_id], memory, until)
    conflict.save()
    _record(actor, Action.CONFLICT_RESOLVED, conflict, resolution, conflict.merge_waits)


@action(*_DECIDE)
def undo(actor: Actor, conflict_id: UUID, *, only_updates: bool = False) -> Conflict:
    """With `only_updates`, a second press does not go on to undo the first."""
    conflict, locked = _lock(actor, conflict_id)
    if not conflict.is_private and not isinstance(actor, StaffActor):
        raise Forbidden(_("Only staff decide between shared memories."), code="shared")
    resolution = Resolution.MERGE if conflict.merge_waits else conflict.resolution
    if not resolution or (only_updates and not conflict.automatic):
        raise errors.Conflict(_("There is no decision to undo."), code="conflict_open")
    if resolution == Resolution.MERGE:
        _unmerge(actor, locked[conflict.newer.owner_id], conflict)
    for memory in _within_reach(conflict):
        if memory.id == conflict.loser_id and memory.is_superseded and not _lost_another(conflict, memory):
            superseding.put_back(locked[memory.owner_id], memory)
        elif resolution == Resolution.KEEP_BOTH and memory == conflict.older:
            superseding.set_valid_until(locked[memory.owner_id], memory, None)
    _record(actor, Action.CONFLICT_REOPENED, conflict, resolution)
    if conflict.automatic:
        # The person has said that the older still holds, so they are not asked which is right.
        assign(conflict, resolution=Resolution.DISMISS, resolved_at=timezone.now(), automatic=False)
        older = conflict.older
        record(actor, Action.MEMORY_REINSTATED, older, subject_id=older.subject_id, **older.event_details)
    else:
        assign(conflict, resolution="", resolved_at=None, merged_number=None, merged_from=None)
    return conflict


@action(Permission.MEMORIES_WRITE, Permission.REVIEWS_DECIDE)
def ask_person(actor: Actor, conflict_id: UUID) -> Conflict:
    """Put it in front of the person, and count it among what waits for them."""
    conflict, _locked = _lock(actor, conflict_id)
    if not conflict.is_private and not isinstance(actor, StaffActor):
        raise Forbidden(_("Only staff decide between shared memories."), code="shared")
    if not open_conflicts(actor).filter(id=conflict_id).exists():
        raise errors.Conflict(
            _("This changed, or was decided, after you opened it."), code="conflict_changed"
        )
    person = conflict.owner_id if conflict.is_private else whom_to_ask(conflict)
    if person is None:
        raise errors.Conflict(_("Neither came from a person who may see both."), code="no_one_to_ask")
    assign(conflict, asked_id=person, advice="")
    record(actor, Action.CONFLICT_ASKED, conflict, subject_id=person, pair=conflict.pair)
    return conflict


def whom_to_ask(conflict: Conflict) -> UUID | None:
    teams = {memory.owner_id for memory in conflict.sides if memory.scope == Scope.TEAM}
    people = (
        memory.shown.worked_for_id for memory in reversed(conflict.sides) if memory.scope != Scope.GLOBAL
    )
    return next(
        (
            each
            for each in people
            if each and TeamMember.objects.filter(subject_id=each, team_id__in=teams).count() == len(teams)
        ),
        None,
    )


def _lock(actor: Actor, conflict_id: UUID) -> tuple[Conflict, dict[UUID, Owner]]:
    owner_ids = sorted({memory.owner_id for memory in _within_reach(access_conflict(actor, conflict_id))})
    locked = {owner_id: owners.lock(owner_id) for owner_id in owner_ids}
    return access_conflict(actor, conflict_id), locked


def _within_reach(conflict: Conflict) -> list[Memory]:
    """Return the sides that a decision may change. A person's decision leaves a shared memory alone."""
    return conflict.narrowest if conflict.is_private else list(conflict.sides)


def _lost_another(conflict: Conflict, memory: Memory) -> bool:
    others = Conflict.objects.filter(Q(older=memory) | Q(newer=memory)).exclude(id=conflict.id)
    return any(each.loser_id == memory.id and not each.is_exception for each in others)


def _advise(actor: Actor, conflict: Conflict, resolution: Resolution) -> Conflict:
    if conflict.asked_id is None or actor.subject_id not in {None, conflict.asked_id}:
        raise Forbidden(_("Only staff decide between shared memories."), code="shared")
    assign(conflict, advice=resolution)
    record(
        actor,
        Action.CONFLICT_ANSWERED,
        conflict,
        subject_id=conflict.asked_id,
        resolution=resolution,
        pair=conflict.pair,
    )
    return conflict


def _merge(actor: Actor, conflict: Conflict, text: str) -> None:
    """The newer one takes the merged wording, through admission like any correction."""
    if conflict.spans_scopes:
        raise Invalid("resolution", _("These two reach different people, so they cannot be merged."))
    if conflict.newer.pending:
        message = _("A change to the newer one waits for approval. Have that decided first.")
        raise errors.Conflict(message, code="change_waits")
    before = conflict.newer.shown.number
    admission = writes.correct(actor, conflict.newer_id, {"text": text}, shows=False)
    if admission.outcome in {Outcome.REJECTED, Outcome.OUTDATED}:
        raise Invalid("text", " ".join(reason.message for reason in admission.reasons))
    if admission.outcome != Outcome.DUPLICATE:
        conflict.newer.refresh_from_db()
        conflict.merged_from, conflict.merged_number = before, conflict.newer.last_number


def _unmerge(actor: Actor, owner: Owner, conflict: Conflict) -> None:
    memory = conflict.newer
    if memory.pending and memory.pending.number == conflict.merged_number:
        transitions.discard(owner, memory.pending)
    elif memory.shown.number == conflict.merged_number and (
        earlier := versions_of(memory).filter(number=conflict.merged_from or 0).first()
    ):
        transitions.append(memory, transitions.copy_of(earlier, actor))
        transitions.save(owner, memory)
        lineage.unsettle(actor, [memory.id])


def _record(actor: Actor, event: Action, conflict: Conflict, resolution: str, waits: bool = False) -> None:
    ours = conflict.narrowest[-1]
    record(
        actor,
        event,
        conflict,
        subject_id=ours.subject_id,
        resolution=resolution,
        waits=waits,
        pair=conflict.pair,
        **ours.event_details,
    )
