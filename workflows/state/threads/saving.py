"""Saving checkpoints, and the writes that follow each.

Only a first checkpoint starts a thread. A graph that is still running when its thread is deleted, or its
person erased, would otherwise put its whole state back with its next step.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.log import TOKEN
from audit.vocabulary import Action
from governance.actions import action
from governance.actors import AgentActor
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.permissions import Permission
from workflows.models.threads import Thread, ThreadCheckpoint, ThreadWrite
from workflows.state import custody
from workflows.state.threads import access
from workflows.state.threads.access import ThreadName

MAX_BYTES = 12 * 1024 * 1024  # of one checkpoint, or of the writes in one call
MAX_WRITES = 10_000


@dataclass(frozen=True, repr=False)
class Position:
    thread: ThreadName
    namespace: str
    checkpoint: str


@dataclass(frozen=True, repr=False)
class Write:
    slot: str
    data: bytes
    replace: bool = False  # otherwise the first write to a slot stands


@action(Permission.STATE_WRITE)
def save_checkpoint(
    actor: AgentActor,
    position: Position,
    parent: str | None,
    data: bytes,
    purpose: str | None = None,
    run: str | None = None,
) -> None:
    """`purpose` counts when this starts the thread."""
    _check(position, len(data))
    _check_id("parent", parent or position.checkpoint)
    thread = locked_thread(actor, position.thread) or (
        None if parent else _start(actor, position.thread, purpose)
    )
    if thread is None:
        raise _gone()
    checkpoint = ThreadCheckpoint(
        **_place(thread, position),
        namespace=position.namespace,
        parent=parent or "",
        run_lookup=access.run_lookup(actor, run) if run else None,
        data=data,
        size=len(data),
    )
    earlier = ThreadCheckpoint.objects.filter(**_place(thread, position))
    earlier.exclude(custody.held()).delete()  # a hold keeps what was saved first
    ThreadCheckpoint.objects.bulk_create([checkpoint], ignore_conflicts=True)
    _touch(actor, thread, checkpoint.size)


@action(Permission.STATE_WRITE)
def save_writes(actor: AgentActor, position: Position, writes: Sequence[Write]) -> None:
    size = sum(len(write.data) for write in writes)
    _check(position, size)
    thread = locked_thread(actor, position.thread)
    if thread is None:
        raise _gone()
    place, rows, replaced = _place(thread, position), {}, []
    for write in writes:
        slot = access.digest(thread, write.slot)
        if write.replace or slot not in rows:
            rows[slot] = ThreadWrite(**place, slot_digest=slot, data=write.data, size=len(write.data))
        if write.replace:
            replaced.append(slot)
    ThreadWrite.objects.filter(**place, slot_digest__in=replaced).delete()
    ThreadWrite.objects.bulk_create(rows.values(), ignore_conflicts=True, batch_size=1000)
    _touch(actor, thread, size)


def _check(position: Position, size: int) -> None:
    _check_id("checkpoint", position.checkpoint)
    if size > MAX_BYTES:
        raise Invalid("data", _("Save up to %d MB at a time.") % (MAX_BYTES >> 20), code="too_large")


def _check_id(field: str, checkpoint: str) -> None:
    if not TOKEN.fullmatch(checkpoint):
        raise Invalid(field, _("Use up to 128 letters, digits and _ . : / -."))


def locked_thread(actor: AgentActor, named: ThreadName) -> Thread | None:
    threads = access.own_threads(actor, named.subject).filter(lookup=access.lookup(actor, named.name))
    if seen := access.only_one(threads):
        custody.lock_for_writing(seen.subject_id)
        thread = threads.filter(id=seen.id).first()
        return thread and access.still_wanted(actor, thread)
    return None


def _start(actor: AgentActor, named: ThreadName, purpose: str | None) -> Thread:
    subject_id, lookup = custody.person_named(actor, named.subject), access.lookup(actor, named.name)
    custody.lock_for_writing(subject_id)
    purpose = custody.chosen_purpose(actor, purpose)
    custody.require_purpose(subject_id, purpose)
    now = timezone.now()
    return namesake(subject_id, lookup) or Thread.objects.create(
        subject_id=subject_id,
        agent_id=actor.id,
        purpose=purpose,
        name=named.name,
        lookup=lookup,
        active_at=now,
        kept_until=now,
    )


def namesake(subject_id: UUID, lookup: bytes) -> Thread | None:
    """Return the person's thread of this name. One that has expired gives the name up."""
    namesakes = Thread.objects.filter(subject_id=subject_id, lookup=lookup)
    namesakes.filter(access.expired()).update(lookup=None)
    return namesakes.first()


def _gone() -> Conflict:
    message = _("There is no such thread: it has not been started, or has been deleted or has expired.")
    return Conflict(message, code="no_thread")


def _place(thread: Thread, position: Position) -> dict[str, object]:
    return {
        "thread": thread,
        "subject_id": thread.subject_id,
        "namespace_digest": access.digest(thread, position.namespace),
        "checkpoint": position.checkpoint,
    }


def _touch(actor: AgentActor, thread: Thread, size: int) -> None:
    thread.active_at = timezone.now()
    thread.kept_until = thread.active_at + access.idle_limit()
    thread.save(update_fields=["active_at", "kept_until"])
    record(actor, Action.THREAD_SAVED, thread, subject_id=thread.subject_id, bytes=size)
