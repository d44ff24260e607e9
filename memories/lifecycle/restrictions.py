"""Pausing and quarantining: a memory is kept, and no agent gets it.

A person pauses what a memory says. So their other memories that say the same, and its shared copies, are
paused with it, and resume with it.
"""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor
from governance.errors import Conflict, Forbidden
from governance.events import NewEvent, record, record_all
from governance.models import Owner
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from governance.vocabulary import Source
from memories.access.loaders import live, locked_memory
from memories.lifecycle import copies, likeness
from memories.lifecycle.likeness import Wording
from memories.models import Derivation, Memory, Version
from memories.versions import authority, transitions
from memories.vocabulary import Restriction, State


@action(Permission.CONSENTS_WRITE, Permission.SHARED_DELETE)
def set_paused(actor: Actor, memory_id: UUID, paused: bool, *, alone: bool = False) -> Memory:
    """A private memory is paused by its person, or by a host on their word; a shared one by an admin.

    `alone` is for an import, whose file says of each memory whether it is paused.
    """
    with locked_memory(actor, memory_id) as (owner, memory):
        if memory.is_shared:
            _check_shared(actor, memory, paused)
        if memory.is_paused != paused or memory.paused_with:
            _pause(actor, owner, memory, paused)
        if not memory.is_shared and not alone:
            (_pause_repeats if paused else _resume_repeats)(actor, owner, memory)
            follow_sources(actor, memory.owner_id)
        return memory


def paused_along(memory: Memory) -> QuerySet[Memory]:
    """Return the memories that are paused because this private one is."""
    theirs = live().filter(owner_id=memory.owner_id) | copies.shared_by(memory.owner_id)
    return theirs.filter(paused_with=memory.id)


def _check_shared(actor: Actor, memory: Memory, paused: bool) -> None:
    if not (actor.can(Permission.SHARED_DELETE) and memory.tenant_id == actor.tenant_id):
        message = _("Only an admin of its organisation can pause or resume a shared memory.")
        raise Forbidden(message, code="shared", resource=("memory", memory.id))
    person = memory.shown.worked_for_id
    if not paused and person and _paused_source(memory, _paused_of(person)):
        message = _("The person who shared this has paused it, so only they can resume it.")
        raise Conflict(message, code="paused_by_person")


def _pause_repeats(actor: Actor, owner: Owner, memory: Memory) -> None:
    for other in copies.repeats_of(memory):
        if not other.is_paused:
            _pause(actor, owner, other, True, memory.id)


def _resume_repeats(actor: Actor, owner: Owner, memory: Memory) -> None:
    following = set(live().filter(owner=owner, paused_with__isnull=False).values_list("id", flat=True))
    for other in live().filter(owner=owner, paused_with=memory.id):
        source_id = _repeated(
            other.shown, [each for each in _paused_of(owner.id) if each.memory_id not in following]
        )
        _pause(actor, owner, other, source_id is not None, source_id)
        if source_id is None:
            _resume_repeats(actor, owner, other)


def follow_sources(actor: Actor, subject_id: UUID) -> None:
    """Pause what the person has shared from memories that are paused, and resume the rest of it."""
    paused = _paused_of(subject_id)
    for seen in copies.shared_by(subject_id).order_by("owner_id"):
        source_id = _paused_source(seen, paused)
        if source_id == seen.paused_with or (seen.is_paused and not seen.paused_with):
            continue  # an admin's own pause is theirs to end
        if target := transitions.lock_if_live(seen.id):
            _pause(actor, *target, source_id is not None, source_id)


def follow_pauses(memory: Memory, candidate: Version) -> None:
    """Pause the memory that is about to take this wording, if that repeats one which is paused."""
    is_correction = memory.head_id and candidate.source in {*authority.FIRST_HAND, Source.STAFF}
    if memory.is_paused or is_correction:
        return
    if source_id := _repeated(candidate, _paused_of(memory.owner_id)):
        memory.restrictions = [*memory.restrictions, Restriction.SUPPRESSED]
        memory.paused_with = None if memory.is_shared else source_id


def repeats_paused(subject_id: UUID, text: str) -> bool:
    paused = _paused_of(subject_id)
    wording = Wording.of(text).with_meaning() if paused else None
    return any(wording and wording.repeats(Wording.of_version(each)) for each in paused)


def _paused_of(owner_id: UUID) -> list[Version]:
    # Said in the words of the index `memory_restricted`, so that it is used.
    restricted = Memory.objects.filter(owner_id=owner_id, head__isnull=False).exclude(restrictions=[])
    paused = restricted.filter(restrictions__contains=[Restriction.SUPPRESSED])
    return list(
        Version.objects.filter(memory__in=paused).exclude(state=State.REJECTED).order_by("created_at")
    )


def _repeated(version: Version, paused: Sequence[Version]) -> UUID | None:
    return next((each.memory_id for each in paused if likeness.says_again(version, each)), None)


def _paused_source(shared: Memory, paused: Sequence[Version]) -> UUID | None:
    if not paused or not shared.shown.needed_agreement:
        return None
    sources = Derivation.objects.filter(child=shared, parent_id__in={each.memory_id for each in paused})
    return sources.values_list("parent_id", flat=True).first() or _repeated(shared.shown, paused)


def _pause(actor: Actor, owner: Owner, memory: Memory, paused: bool, source_id: UUID | None = None) -> None:
    changes = memory.is_paused != paused
    journal.write(Restriction.SUPPRESSED, [memory.id], applies=paused, source=source_id and str(source_id))
    memory.paused_with = source_id
    _apply(owner, memory, Restriction.SUPPRESSED, paused)
    if changes:
        event = Action.MEMORY_SUPPRESSED if paused else Action.MEMORY_RESUMED
        record(actor, event, memory, subject_id=memory.subject_id, **memory.event_details)


def set_quarantined(actor: Actor, owner: Owner, memories: Sequence[Memory], quarantined: bool) -> None:
    """For an incident, which holds the owner's lock."""
    changing = [memory for memory in memories if memory.is_quarantined != quarantined]
    journal.write(Restriction.QUARANTINED, [memory.id for memory in changing], applies=quarantined)
    for memory in changing:
        _apply(owner, memory, Restriction.QUARANTINED, quarantined)
    event = Action.MEMORY_QUARANTINED if quarantined else Action.MEMORY_RELEASED
    record_all(
        actor, (NewEvent(event, each, each.subject_id, details=each.event_details) for each in changing)
    )


def _apply(owner: Owner, memory: Memory, restriction: str, applies: bool) -> None:
    others = [name for name in memory.restrictions if name != restriction]
    memory.restrictions = [*others, restriction] if applies else others
    transitions.save(owner, memory)


@journal.replays(Restriction.SUPPRESSED)
@journal.replays(Restriction.QUARANTINED)
def _restrict_again(entry: JournalEntry) -> None:
    if target := transitions.lock_if_live(entry.target_id):
        owner, memory = target
        if entry.kind == Restriction.SUPPRESSED:
            memory.paused_with = entry.facts.get("source")
        _apply(owner, memory, entry.kind, entry.facts["applies"])
