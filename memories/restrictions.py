"""Pausing a memory: it is kept, and no agent gets it."""

from uuid import UUID

from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.acting import action
from governance.actors import Actor
from governance.errors import Forbidden
from governance.events import record
from governance.models import Owner
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from memories import versions
from memories.access import locked_memory
from memories.models import Memory
from memories.vocabulary import Restriction

_SUPPRESSED = "memory.suppressed"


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
            journal.write(_SUPPRESSED, [memory.id], paused=paused)
            _apply(owner, memory, paused)
            event = Action.MEMORY_SUPPRESSED if paused else Action.MEMORY_RESUMED
            record(actor, event, memory, subject_id=memory.subject_id, **memory.whereabouts)
        return memory


def _apply(owner: Owner, memory: Memory, paused: bool) -> None:
    others = [name for name in memory.restrictions if name != Restriction.SUPPRESSED]
    memory.restrictions = [*others, Restriction.SUPPRESSED] if paused else others
    versions.save(owner, memory)


@journal.replays(_SUPPRESSED)
def _set_paused_again(entry: JournalEntry) -> None:
    if target := versions.lock_if_live(entry.target_id):
        _apply(*target, entry.facts["paused"])
