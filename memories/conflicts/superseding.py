"""Setting aside the memory that lost a conflict. The caller holds its owner's lock."""

from django.utils import timezone

from audit.vocabulary import Action
from governance import journal
from governance.actors import Actor
from governance.changes import assign
from governance.events import record
from governance.models import Owner
from governance.vault.models import JournalEntry
from memories import lineage, versions
from memories.models import Conflict, Memory, Version
from memories.vocabulary import Status

_SUPERSEDED = "memory.superseded"
_EXCEPTION = "conflict.exception"


def set_aside(actor: Actor, owner: Owner, conflict: Conflict, loser: Memory) -> None:
    set_superseded(owner, loser, True)
    if conflict.kind == Conflict.Kind.CONTRADICTION:
        lineage.unsettle(actor, [loser.id])


def set_superseded(owner: Owner, memory: Memory, superseded: bool) -> None:
    journal.write(_SUPERSEDED, [memory.id], superseded=superseded)
    _apply(owner, memory, superseded)


def journal_exception(conflict: Conflict, resolution: str) -> None:
    """An exception changes neither memory, so its conflict has to outlive a restore."""
    journal.write(
        _EXCEPTION,
        [conflict.id],
        pair=[str(each) for each in conflict.pair],
        relation=conflict.kind,
        rule=conflict.rule,
        resolution=resolution,
    )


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
            **older.whereabouts,
        )


def carry_merges_over(proposed: Version) -> None:
    """A reviewer's edit of a merged wording is still that merge."""
    merges = Conflict.objects.filter(newer_id=proposed.memory_id, merged_number=proposed.number)
    merges.update(merged_number=Memory.objects.get(id=proposed.memory_id).last_number)


def _apply(owner: Owner, memory: Memory, superseded: bool) -> None:
    if memory.status in {Status.ACTIVE, Status.SUPERSEDED}:
        memory.status = Status.SUPERSEDED if superseded else Status.ACTIVE
        versions.save(owner, memory)


@journal.replays(_SUPERSEDED)
def _set_superseded_again(entry: JournalEntry) -> None:
    if target := versions.lock_if_live(entry.target_id):
        _apply(*target, entry.facts["superseded"])


@journal.replays(_EXCEPTION)
def _decide_again(entry: JournalEntry) -> None:
    facts = entry.facts
    older, newer = (Memory.objects.filter(id=each, head__isnull=False).first() for each in facts["pair"])
    if older and newer:
        decision = {
            "owner_id": Conflict(older=older, newer=newer).narrowest[0].owner_id,
            "kind": facts["relation"],
            "rule": facts["rule"],
            "resolution": facts["resolution"],
            "resolved_at": entry.created_at if facts["resolution"] else None,
        }
        Conflict.objects.update_or_create(older=older, newer=newer, defaults=decision)
