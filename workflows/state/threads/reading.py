from dataclasses import dataclass, field

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import AgentActor
from governance.events import record
from governance.permissions import Permission
from workflows.models.threads import Thread, ThreadCheckpoint, ThreadWrite
from workflows.state.threads import access
from workflows.state.threads.access import ThreadName
from workflows.state.threads.saving import MAX_BYTES


@dataclass(frozen=True, kw_only=True, repr=False)
class Selection:
    namespace: str | None = None  # None for all of them
    checkpoint: str | None = None
    before: str | None = None
    limit: int = 20


@dataclass(frozen=True, repr=False)
class Saved:
    checkpoint: ThreadCheckpoint
    writes: list[bytes]


@dataclass(frozen=True, repr=False)
class Page:
    subject: str | None = None
    results: list[Saved] = field(default_factory=list)
    more: bool = False


@action(Permission.STATE_READ)
def read_checkpoints(actor: AgentActor, named: ThreadName, selection: Selection) -> Page:
    """Newest first. Reading does not lengthen a thread's life."""
    thread = access.find_thread(actor, named)
    if thread is None:
        return Page()
    rows = ThreadCheckpoint.objects.filter(thread=thread).order_by("-checkpoint")
    if selection.namespace is not None:
        rows = rows.filter(namespace_digest=access.digest(thread, selection.namespace))
    if selection.checkpoint:
        rows = rows.filter(checkpoint=selection.checkpoint)
    if selection.before:
        rows = rows.filter(checkpoint__lt=selection.before)
    sizes = list(rows.values_list("size", flat=True)[: selection.limit + 1])
    count = _fitting(sizes[: selection.limit])
    results = _with_writes(thread, list(rows[:count]))
    if results:
        record(actor, Action.THREAD_READ, thread, subject_id=thread.subject_id, checkpoints=len(results))
    return Page(thread.subject.external_id, results, more=len(sizes) > count)


def _fitting(sizes: list[int]) -> int:
    """Return how many go on one page, which is held in memory."""
    return sum(sum(sizes[:count]) <= MAX_BYTES for count in range(1, len(sizes) + 1))


def _with_writes(thread: Thread, checkpoints: list[ThreadCheckpoint]) -> list[Saved]:
    saved = {(each.checkpoint, bytes(each.namespace_digest)): Saved(each, []) for each in checkpoints}
    writes = ThreadWrite.objects.filter(
        thread=thread, checkpoint__in=[each.checkpoint for each in checkpoints]
    )
    for write in writes.order_by("created_at"):
        if owner := saved.get((write.checkpoint, bytes(write.namespace_digest))):
            owner.writes.append(write.data)
    return list(saved.values())
