"""The moves between a memory's versions. They need the lock on the memory's owner."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from audit.inserting import insert
from governance import journal, reviews
from governance.actors import Actor
from governance.models import Owner
from governance.people import owners
from governance.vault import keys
from governance.vault.models import JournalEntry
from governance.vocabulary import Scope
from memories.models import Memory, Stage, Version
from memories.versions import journalling
from memories.vocabulary import Awaits, Restriction, State, Status

_CORRECTED, _DISCARDED = "memory.corrected", "version.discarded"


def append(memory: Memory, version: Version) -> None:
    """Add a version, to serve at once or to wait. It takes the place of any that was waiting."""
    now = timezone.now()
    if memory.pending_id:
        Version.objects.filter(id=memory.pending_id).update(state=State.REPLACED)
    if not version.awaits:
        _retire_current(memory, version, now)
    attach(memory, version, now)
    insert([version])


def attach(memory: Memory, version: Version, now: datetime) -> None:
    """The part of `append` that saves nothing, and all that a new memory needs before it is saved."""
    memory.last_number += 1
    version.memory, version.number = memory, memory.last_number
    if memory.standing_choice is not None:
        version.standing = memory.standing_choice
    if not version.awaits:
        _make_current(memory, version, now)
        return
    version.state, memory.pending = State.PENDING, version
    if memory.status != Status.ACTIVE:
        lead_with(memory, version, Awaits.status(version.awaits))


def serve(memory: Memory, version: Version) -> None:
    now = timezone.now()
    _retire_current(memory, version, now)
    _make_current(memory, version, now)
    version.save()


def _retire_current(memory: Memory, successor: Version, now: datetime) -> None:
    serving = memory.versions.filter(state=State.CURRENT)
    if not memory.head_id or not serving.update(state=State.REPLACED, served_until=now):
        return
    # A restore that loses a mere addition brings back nothing that was wrong.
    if not successor.content.extends(memory.shown.content):
        journal.write(_CORRECTED, [memory.id], version=str(successor.id))
        journalling.keep_replaced_import(memory.shown, successor)


def _make_current(memory: Memory, version: Version, now: datetime) -> None:
    version.expires_at = version.kept_until
    version.state, version.served_from, version.awaits = State.CURRENT, version.served_from or now, []
    if memory.valid_until and version.observed_at != memory.shown.observed_at:
        memory.valid_until = None  # it has been said anew
    memory.was_put_back |= memory.is_superseded
    lead_with(memory, version, Status.ACTIVE)
    memory.pending = memory.asked_at = None
    memory.restrictions = [name for name in memory.restrictions if name != Restriction.WITHHELD]


def copy_of(version: Version, actor: Actor) -> Version:
    """Return an unsaved version with the same words, source and life, to bring back or renew."""
    fresh = {"id", "created_at", "served_from", "served_until", "compared", "is_new", "indexed"}
    copy = Version(
        **{
            field.attname: getattr(version, field.attname)
            for field in Version._meta.fields
            if field.name not in fresh
        }
    )
    copy.author_type, copy.author_id, copy.author_key_id = actor.type, actor.id, actor.key_id
    return copy


def rewords(memory: Memory, version: Version) -> bool:
    """Return whether serving this version would change what the memory has been saying."""
    head = memory.head
    return bool(
        head
        and head != version
        and head.served_from
        and head.content.gist()[1:] != version.content.gist()[1:]
    )


def stop_serving(owner: Owner, current: Version) -> None:
    """Send the current version back to wait. If an edit waits already, that takes its place."""
    memory = current.memory
    if memory.pending:
        current.state, current.served_until = State.REPLACED, timezone.now()
        fall_back_on_pending(owner, memory, memory.pending)
    else:
        current.state, memory.pending = State.PENDING, current
        lead_with(memory, current, Awaits.status(current.awaits))


def discard(owner: Owner, version: Version) -> None:
    """Put a version that is not the head beyond every reader. The sweep then removes it."""
    journal.write(_DISCARDED, [version.id])
    _discard(owner, version)


def _discard(owner: Owner, version: Version) -> None:
    memory = version.memory
    if memory.pending_id == version.id:
        version.state = State.REJECTED
        Memory.objects.filter(id=memory.id).update(pending=None, generation=owners.advance(owner))
        reviews.withdraw_reviews([memory.id])
    version.expires_at = timezone.now()
    version.save(update_fields=["state", "expires_at"])


def fall_back_on_pending(owner: Owner, memory: Memory, pending: Version) -> None:
    memory.versions.filter(state=State.CURRENT).update(
        state=State.REPLACED, served_until=min(memory.expires_at, timezone.now())
    )
    key_digest_before = memory.key_digest
    lead_with(memory, pending, Awaits.status(pending.awaits))
    memory.key_digest = key_digest_before  # the edit's own key is claimed only when it is approved
    save(owner, memory)


def lead_with(memory: Memory, version: Version, status: Status) -> None:
    memory.head, memory.status, memory.expires_at = version, status, version.expires_at
    memory.key_digest = key_digest(memory.owner_id, memory.purpose, version.content.key)


def key_digest(owner_id: UUID, purpose: str, key: str | None) -> bytes | None:
    return keys.cipher(owner_id).digest("key", purpose, key) if key else None


def save(owner: Owner, memory: Memory) -> None:
    memory.generation, memory.updated_at = owners.advance(owner), timezone.now()
    memory.save()
    insert(stages_of(memory))


def stages_of(memory: Memory) -> list[Stage]:
    """Return the row that records how the memory stands now. Only private memories have such a history."""
    if memory.is_shared:
        return []
    stage = Stage(
        memory=memory,
        owner_id=memory.owner_id,
        generation=memory.generation,
        version=memory.shown.number,
        status=memory.status,
        restrictions=memory.restrictions,
        sensitivity=memory.shown.sensitivity,
        expires_at=memory.expires_at,
    )
    return [stage]


def end(owner: Owner, memory_ids: Sequence[UUID], **columns: object) -> None:
    """Put memories beyond every reader at once. Their versions are left for `purging` to remove."""
    Memory.objects.filter(id__in=memory_ids).update(
        head=None,
        pending=None,
        key_digest=None,
        generation=owners.advance(owner),
        updated_at=timezone.now(),
        **columns,
    )
    if owner.scope == Scope.USER:
        ended = [Stage(memory_id=each, owner=owner, generation=owner.generation) for each in memory_ids]
        Stage.objects.bulk_create(ended, batch_size=1000)
    reviews.withdraw_reviews(memory_ids)


def lock_if_live(memory_id: UUID) -> tuple[Owner, Memory] | None:
    wanted = Memory.objects.filter(id=memory_id, head__isnull=False)
    owner = owners.lock(seen.owner_id) if (seen := wanted.first()) else None
    memory = wanted.first()
    return (owner, memory) if owner and memory else None


@journal.replays(_CORRECTED)
def _withhold_if_correction_is_lost(entry: JournalEntry) -> None:
    """Keep a memory from agents if a restore has lost its correction.

    The journal holds no content, so the correction itself cannot be made again.
    """
    if target := lock_if_live(entry.target_id):
        owner, memory = target
        if not memory.versions.filter(id=entry.facts["version"], served_from__isnull=False).exists():
            memory.restrictions = sorted({*memory.restrictions, Restriction.WITHHELD})
            save(owner, memory)


@journal.replays(_DISCARDED)
def _discard_again(entry: JournalEntry) -> None:
    """Discard a version again after a restore.

    If the restore has made it the head again, its successor is lost, and that one's entry withholds it.
    """
    version = Version.objects.filter(id=entry.target_id).first()
    if version and (target := lock_if_live(version.memory_id)) and target[1].head_id != version.id:
        owner, version.memory = target
        _discard(owner, version)
