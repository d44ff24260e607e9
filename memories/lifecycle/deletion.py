"""Deleting memories.

The action only ends the memory, which is quick and puts it beyond every reader before it returns. A job then
removes the versions, however many there are. The journal makes the deletion outlive a restore.
"""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.vocabulary import Action
from governance import jobs, journal
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.errors import Forbidden
from governance.events import NewEvent, record_all
from governance.models import Job, Owner
from governance.people import owners
from governance.people.subjects import find_subject
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from memories.access.loaders import locked_memory, reachable
from memories.lifecycle import blocks, copies, lineage, purging, retractions
from memories.models import Memory, Version
from memories.versions import transitions
from memories.vocabulary import Status

_DELETED = "memory.deleted"


@action(Permission.MEMORIES_DELETE, Permission.SHARED_DELETE)
def delete_memory(actor: Actor, memory_id: UUID, *, block_relearning: bool = False) -> None:
    with locked_memory(actor, memory_id) as (owner, memory):
        resource = ("memory", memory.id)
        if actor.tenant_id not in {memory.tenant_id, memory.origin_tenant_id}:
            message = _("Only the organisation that proposed a global memory, or an operator, can delete it.")
            raise Forbidden(message, code="not_yours", resource=resource)
        if memory.is_shared and actor.subject_id and memory.status == Status.ACTIVE:
            message = _("A key that is bound to one person cannot delete what others share.")
            raise Forbidden(message, code="shared", resource=resource)
        if block_relearning:
            blocks.block(actor, memory)
        forget_locked(actor, owner, [memory])


@action(Permission.MEMORIES_DELETE)
def delete_memories_of(actor: Actor, external_id: str) -> int:
    """Delete all of one person's private memories that the actor can reach."""
    subject = find_subject(actor, external_id)
    if subject is None:
        return 0
    owner = owners.lock(subject.id)
    memories = list(reachable(actor).filter(owner=owner).select_related(None))
    if memories:
        forget_locked(actor, owner, memories)
    return len(memories)


def forget_locked(actor: Actor, owner: Owner, memories: Sequence[Memory]) -> None:
    """Delete the memories, and the copies of them that their person agreed, or was asked, to share."""
    for copy in sorted(copies.shared_copies(memories), key=lambda each: each.owner_id):
        remove_versions(actor, owners.lock(copy.owner_id), copies.resting_on(copy, owner.id))
    delete_locked(actor, owner, memories)


def delete_locked(actor: Actor, owner: Owner, memories: Sequence[Memory]) -> None:
    journal.write(_DELETED, [memory.id for memory in memories])
    _end(actor, owner, memories)
    record_all(
        actor,
        (
            NewEvent(Action.MEMORY_DELETED, each, each.subject_id, details=each.event_details)
            for each in memories
        ),
    )


def remove_versions(actor: Actor, owner: Owner, version_ids: Sequence[UUID]) -> None:
    """Remove these versions of a locked owner, and with it each memory that one of them stands for."""
    doomed = Version.objects.filter(id__in=version_ids, memory__head__isnull=False).select_related("memory")
    if heads := [
        version.memory
        for version in doomed.defer("content", "embedding")
        if version.memory.head_id == version.id
    ]:
        delete_locked(actor, owner, heads)
    for version in doomed:
        transitions.discard(owner, version)


def _end(actor: Actor, owner: Owner, memories: Sequence[Memory]) -> None:
    memory_ids = [memory.id for memory in memories]
    retractions.mark_deleted(memories)
    transitions.end(owner, memory_ids, deleted_at=timezone.now())
    lineage.unsettle(actor, memory_ids)
    jobs.enqueue(actor, purge_deleted, owner.id)


@journal.replays(_DELETED)
def _delete_again(entry: JournalEntry) -> None:
    if target := transitions.lock_if_live(entry.target_id):
        owner, memory = target
        _end(SystemActor(tenant_id=entry.tenant_id), owner, [memory])


@jobs.job_kind("memories.purge_deleted", gettext_lazy("Remove deleted memories"), is_urgent=True)
def purge_deleted(actor: SystemActor, job: Job) -> jobs.Progress:
    return purging.purge_batch(actor, purging.unpurged().filter(owner_id__in=[job.target_id]))
