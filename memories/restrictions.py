"""Pausing and quarantining: a memory is kept, and no agent gets it."""

from collections.abc import Sequence
from uuid import UUID

from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.acting import action
from governance.actors import Actor
from governance.errors import Forbidden
from governance.events import Happening, record, record_all
from governance.models import Owner
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from memories import versions
from memories.access import locked_memory
from memories.models import Memory
from memories.vocabulary import Restriction


@action(Permission.CONSENTS_WRITE, Permission.SHARED_DELETE)
def set_paused(actor: Actor, memory_id: UUID, paused: bool) -> Memory:
    """A private memory is paused by its person, or by a host on their word; a shared one by an admin."""
    with locked_memory(actor, memory_id) as (owner, memory):
        if memory.is_shared and not (
            actor.can(Permission.SHARED_DELETE) and memory.tenant_id == actor.tenant_id
        ):
            message = _("Only an admin of its organisation can pause or resume a shared memory.")
            raise Forbidden(message, code="shared", resource=("memory", memory.id))
        if memory.is_paused != paused:
            journal.write(Restriction.SUPPRESSED, [memory.id], applies=paused)
            _apply(owner, memory, Restriction.SUPPRESSED, paused)
            event = Action.MEMORY_SUPPRESSED if paused else Action.MEMORY_RESUMED
            record(actor, event, memory, subject_id=memory.subject_id, **memory.whereabouts)
        return memory


def set_quarantined(actor: Actor, owner: Owner, memories: Sequence[Memory], quarantined: bool) -> None:
    """For an incident, which holds the owner's lock."""
    changing = [memory for memory in memories if memory.is_quarantined != quarantined]
    journal.write(Restriction.QUARANTINED, [memory.id for memory in changing], applies=quarantined)
    for memory in changing:
        _apply(owner, memory, Restriction.QUARANTINED, quarantined)
    event = Action.MEMORY_QUARANTINED if quarantined else Action.MEMORY_RELEASED
    record_all(
        actor, (Happening(event, each, each.subject_id, details=each.whereabouts) for each in changing)
    )


def _apply(owner: Owner, memory: Memory, restriction: str, applies: bool) -> None:
    others = [name for name in memory.restrictions if name != restriction]
    memory.restrictions = [*others, restriction] if applies else others
    versions.save(owner, memory)


@journal.replays(Restriction.SUPPRESSED)
@journal.replays(Restriction.QUARANTINED)
def _restrict_again(entry: JournalEntry) -> None:
    if target := versions.lock_if_live(entry.target_id):
        _apply(*target, entry.kind, entry.facts["applies"])
