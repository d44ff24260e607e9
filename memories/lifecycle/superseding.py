"""Setting aside or dating the memory that lost a conflict. The caller holds its owner's lock."""

from datetime import datetime

from django.utils import timezone

from audit.vocabulary import Action
from governance import journal
from governance.actors import Actor
from governance.db.changes import assign
from governance.events import record
from governance.models import Owner
from governance.vault.models import JournalEntry
from memories.lifecycle import lineage
from memories.models import Conflict, Memory, Version
from memories.versions import transitions
from memories.vocabulary import Status

_SUPERSEDED = "memory.superseded"
_DATED = "memory.dated"


def set_aside(actor: Actor, owner: Owner, conflict: Conflict, loser: Memory) -> None:
    merged = conflict.newer.versions.filter(number=conflict.merged_number or 0).first()
    journal.write(_SUPERSEDED, [loser.id], superseded=True, merged_into=merged and str(merged.id))
    _apply(owner, loser, True)
    if conflict.kind != Conflict.Kind.PARAPHRASE:
        lineage.unsettle(actor, [loser.id])


def retire(actor: Actor, owner: Owner, memory: Memory) -> None:
    """Set a memory aside for no other. A question whether it is still true has its answer then."""
    if memory.pending and memory.pending.digest == memory.shown.digest:
        transitions.discard(owner, memory.pending)
        memory.pending = None
    journal.write(_SUPERSEDED, [memory.id], superseded=True)
    _apply(owner, memory, True)
    record(actor, Action.MEMORY_RETIRED, memory, **memory.event_details)


def put_back(owner: Owner, memory: Memory) -> None:
    journal.write(_SUPERSEDED, [memory.id], superseded=False)
    _apply(owner, memory, False)


def set_valid_until(owner: Owner, memory: Memory, moment: datetime | None) -> None:
    journal.write(_DATED, [memory.id], valid_until=moment and moment.isoformat())
    memory.valid_until = moment
    transitions.save(owner, memory)


def finish_merges(actor: Actor, owner: Owner, served: Version) -> None:
    """A version that waited has come into use. If it is a merged wording, the older side now gives way."""
    waiting = Conflict.objects.filter(newer_id=served.memory_id, merged_number=served.number, resolution="")
    for conflict in waiting.filter(older__head__isnull=False).select_related("older__head"):
        older = conflict.older
        if older.shown.served_from and older.shown.served_from > served.created_at:
            continue  # it has changed since, and the merged wording does not hold the change
        assign(conflict, resolution=Conflict.Resolution.MERGE, resolved_at=timezone.now())
        set_aside(actor, owner, conflict, older)
        record(
            actor,
            Action.CONFLICT_MERGED,
            conflict,
            subject_id=older.subject_id,
            pair=conflict.pair,
            **older.event_details,
        )


def carry_merges_over(proposed: Version) -> None:
    """A reviewer's edit of a merged wording is still that merge."""
    merges = Conflict.objects.filter(newer_id=proposed.memory_id, merged_number=proposed.number)
    merges.update(merged_number=Memory.objects.get(id=proposed.memory_id).last_number)


def _apply(owner: Owner, memory: Memory, superseded: bool) -> None:
    if memory.status in {Status.ACTIVE, Status.SUPERSEDED}:
        memory.status = Status.SUPERSEDED if superseded else Status.ACTIVE
        memory.was_put_back |= not superseded
        transitions.save(owner, memory)


@journal.replays(_SUPERSEDED)
def _set_superseded_again(entry: JournalEntry) -> None:
    merged_into = entry.facts.get("merged_into")
    if merged_into and not Version.objects.filter(id=merged_into, served_from__isnull=False).exists():
        return  # the merged wording is lost, so this is the only place left where its fact is written
    if target := transitions.lock_if_live(entry.target_id):
        _apply(*target, entry.facts["superseded"])


@journal.replays(_DATED)
def _date_again(entry: JournalEntry) -> None:
    if target := transitions.lock_if_live(entry.target_id):
        owner, memory = target
        memory.valid_until = (moment := entry.facts["valid_until"]) and datetime.fromisoformat(moment)
        transitions.save(owner, memory)
