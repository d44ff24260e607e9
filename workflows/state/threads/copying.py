"""Copying a thread. The copy has the same person, purpose and expiry, so it widens and prolongs nothing."""

from django.db.models import Sum
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import AgentActor
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.permissions import Permission
from workflows.models.threads import Thread, ThreadCheckpoint, ThreadPart, ThreadWrite
from workflows.state.threads import access, saving
from workflows.state.threads.access import ThreadName

MAX_BYTES = 100 * 1024 * 1024  # all of it is encrypted anew while the person's row is locked
_BATCH = 10  # a row can be as large as a checkpoint


@action(Permission.STATE_WRITE)
def copy_thread(actor: AgentActor, named: ThreadName, target: str) -> None:
    source = saving.locked_thread(actor, named)
    if source is None:
        return
    lookup = access.lookup(actor, target)
    if saving.namesake(source.subject_id, lookup):
        raise Conflict(_("There is a thread of that name already. Delete it first."), code="thread_exists")
    checkpoints = ThreadCheckpoint.objects.filter(thread=source)
    writes = ThreadWrite.objects.filter(thread=source)
    size = sum(rows.aggregate(size=Sum("size", default=0))["size"] for rows in (checkpoints, writes))
    if size > MAX_BYTES:
        message = _("A thread of up to %d MB can be copied. Prune it first.") % (MAX_BYTES >> 20)
        raise Invalid("thread", message, code="too_large")
    copy = Thread.objects.create(**access.inherited_from(source), name=target, lookup=lookup)
    # The copies belong to no run, so that deleting a run of the source leaves them whole.
    for saved in checkpoints.iterator(_BATCH):
        ThreadCheckpoint.objects.create(**_part(saved, copy), namespace=saved.namespace, parent=saved.parent)
    for write in writes.order_by("created_at").iterator(_BATCH):
        ThreadWrite.objects.create(**_part(write, copy), slot_digest=write.slot_digest)
    record(actor, Action.THREAD_SAVED, copy, subject_id=copy.subject_id, bytes=size, copy_of=str(source.id))


def _part(row: ThreadPart, thread: Thread) -> dict[str, object]:
    names = "subject_id", "namespace_digest", "checkpoint", "data", "size"
    return {"thread": thread, **{name: getattr(row, name) for name in names}}
