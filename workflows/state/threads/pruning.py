"""Removing some of a thread's checkpoints, each with the writes that followed it.

As with a whole thread, the removal is journalled. Under a hold the rows move to a thread that has ended,
which no agent reaches and which the sweep removes once the hold is over.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import AgentActor
from governance.events import record
from governance.people import owners
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from workflows.models.threads import Thread, ThreadCheckpoint, ThreadWrite
from workflows.state import custody
from workflows.state.threads import access, removal
from workflows.state.threads.access import ThreadName

MAX_CHECKPOINTS = 500
_PRUNED = "thread.pruned"

_Place = tuple[str, str]  # a namespace's digest in hex, and a checkpoint's id


@dataclass(frozen=True, repr=False)
class CheckpointName:
    namespace: str
    checkpoint: str


@action(Permission.STATE_WRITE)
def prune_thread(actor: AgentActor, named: ThreadName, doomed: Sequence[CheckpointName]) -> None:
    if thread := removal.locked_for_removal(actor, named):
        wanted = {(access.digest(thread, each.namespace).hex(), each.checkpoint) for each in doomed}
        rows = ThreadCheckpoint.objects.filter(thread=thread, checkpoint__in=[each[1] for each in wanted])
        _prune(actor, thread, wanted.intersection(_places(rows)))


@action(Permission.STATE_WRITE)
def delete_run(actor: AgentActor, run: str, subject: str | None) -> None:
    """Remove what one run of a framework has saved, in any of the agent's threads."""
    rows = ThreadCheckpoint.objects.filter(run_lookup=access.run_lookup(actor, run))
    threads = access.own_threads(actor, subject).filter(id__in=rows.values("thread_id"))
    people = sorted(set(threads.values_list("subject_id", flat=True)))
    for subject_id in people:
        owners.lock(subject_id)
    for thread in threads.filter(subject_id__in=people):
        _prune(actor, thread, _places(rows.filter(thread=thread)))


def _places(rows: QuerySet[ThreadCheckpoint]) -> set[_Place]:
    return {
        (bytes(digest).hex(), name) for digest, name in rows.values_list("namespace_digest", "checkpoint")
    }


def _prune(actor: AgentActor, thread: Thread, places: Collection[_Place]) -> None:
    if len(places) == ThreadCheckpoint.objects.filter(thread=thread).count():
        removal.delete_locked(actor, thread)  # so that a graph which is still running cannot fill it again
    elif places:
        journal.write(_PRUNED, [thread.id], places=sorted(places))
        record(actor, Action.THREAD_PRUNED, thread, subject_id=thread.subject_id, checkpoints=len(places))
        _remove(thread, places)


def _remove(thread: Thread, places: Iterable[Sequence[str]]) -> None:
    by_namespace: dict[bytes, list[str]] = {}
    for digest, checkpoint in places:
        by_namespace.setdefault(bytes.fromhex(digest), []).append(checkpoint)
    is_held = Thread.objects.filter(custody.held(), id=thread.id).exists()
    ended = access.inherited_from(thread) | {"name": thread.name, "kept_until": thread.created_at}
    keeper = Thread.objects.create(**ended) if is_held else None
    for namespace, checkpoints in by_namespace.items():
        for model in (ThreadCheckpoint, ThreadWrite):
            rows = model.objects.filter(thread=thread, namespace_digest=namespace, checkpoint__in=checkpoints)
            if keeper:
                rows.update(thread=keeper)
            else:
                rows.delete()


@journal.replays(_PRUNED)
def _prune_again(entry: JournalEntry) -> None:
    if thread := Thread.objects.filter(id=entry.target_id).first():
        owners.lock(thread.subject_id)
        _remove(thread, entry.facts["places"])
