"""A person's say on when a memory is used and for how long, which leaves its words and its source alone.

A new version in their own name would outrank its source, whose later updates would then be turned away.
"""

from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal, policy
from governance.actions import action
from governance.actors import Actor, PersonActor
from governance.errors import Conflict, Forbidden, NotFound
from governance.events import record
from governance.models import Owner
from governance.permissions import Permission
from governance.policy.purposes import all_purposes
from governance.vault.models import JournalEntry
from governance.vocabulary import Source
from memories.access.loaders import locked_memory, versions_of
from memories.lifecycle import lineage
from memories.models import Memory
from memories.versions import lifetimes, transitions
from memories.vocabulary import State, Status

_STANDING = "memory.standing"


@action(Permission.CONSENTS_WRITE)
def set_standing(actor: Actor, memory_id: UUID, standing: bool) -> Memory:
    with locked_memory(actor, memory_id) as (owner, memory):
        if memory.is_shared:
            message = _("A shared memory is changed through review.")
            raise Forbidden(message, code="shared", resource=("memory", memory.id))
        if memory.has_expired:
            raise NotFound
        if memory.standing_choice != standing:
            journal.write(_STANDING, [memory.id], standing=standing)
            _apply(owner, memory, standing)
            event = Action.MEMORY_STANDING_SET
            record(
                actor, event, memory, subject_id=memory.subject_id, standing=standing, **memory.event_details
            )
        return memory


def _apply(owner: Owner, memory: Memory, standing: bool) -> None:
    memory.versions.filter(id__in=[memory.head_id, memory.pending_id]).update(standing=standing)
    memory.standing_choice = memory.shown.standing = standing
    transitions.save(owner, memory)


@journal.replays(_STANDING)
def _set_again(entry: JournalEntry) -> None:
    if target := transitions.lock_if_live(entry.target_id):
        _apply(*target, entry.facts["standing"])


@action(Permission.MEMORIES_WRITE)
def keep_longer(actor: PersonActor, memory_id: UUID) -> Memory:
    """Renew a memory, because its person has answered yes to "still true?"."""
    with locked_memory(actor, memory_id) as (owner, memory):
        if memory.has_expired:
            raise NotFound
        version, now = memory.shown, timezone.now()
        if not version.expiry_requested:
            purpose = all_purposes()[memory.purpose]
            life = lifetimes.life(policy.active().rules, purpose, version.kind, unverified=False)
            version.kept_from = now
            version.kept_until = version.expires_at = memory.expires_at = now + life
        version.confirmed_at, memory.asked_at = now, None
        version.save(update_fields=["confirmed_at", "kept_from", "kept_until", "expires_at"])
        transitions.save(owner, memory)
        record(actor, Action.MEMORY_RENEWED, memory, subject_id=memory.subject_id, **memory.event_details)
        return memory


@action(Permission.MEMORIES_WRITE)
def undo_correction(actor: PersonActor, memory_id: UUID, number: int) -> Memory:
    """Bring back the wording from before the person's own correction, with the source that it had."""
    with locked_memory(actor, memory_id) as (owner, memory):
        head = memory.shown
        replaced = versions_of(memory).filter(
            number__lt=number, state=State.REPLACED, served_from__isnull=False
        )
        earlier = replaced.order_by("number").last()
        is_theirs = not memory.is_shared and head.source == Source.PORTAL and memory.status == Status.ACTIVE
        if not (earlier and is_theirs and head.number == number):
            raise Conflict(_("This changed after you opened it. Read it again."), code="memory_changed")
        back = transitions.copy_of(earlier, actor)
        if earlier.source != Source.PORTAL:
            back.author_type, back.author_id, back.author_key_id = (
                earlier.author_type,
                earlier.author_id,
                earlier.author_key_id,
            )
        transitions.append(memory, back)
        transitions.save(owner, memory)
        lineage.unsettle(actor, [memory.id])
        versions = {"version": back.number, "version_before": number}
        record(
            actor,
            Action.MEMORY_UPDATED,
            memory,
            subject_id=memory.subject_id,
            **versions,
            **memory.event_details,
        )
        return memory
