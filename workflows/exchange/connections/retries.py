"""When a job that waits for a store tries again."""

from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from governance.models import Job
from workflows.models.connections import Connection

LONGEST_WAIT = timedelta(hours=1)


def pause_after(attempts: int) -> timedelta:
    return min(timedelta(seconds=5 * 2 ** min(attempts - 1, 10)), LONGEST_WAIT)


def wake(target_ids: Iterable[UUID]) -> None:
    """A job that is locked is at work already, and waiting for it could mean waiting for the network."""
    waiting = Job.objects.filter(Job.UNFINISHED, status=Job.Status.WAITING, target_id__in=target_ids)
    free = list(waiting.select_for_update(skip_locked=True).values_list("id", flat=True))
    Job.objects.filter(id__in=free).update(due_at=timezone.now())


def wake_surely(target_ids: Iterable[UUID]) -> None:
    """Wait out a batch that is at work: it may have just decided to wait. The caller holds no other lock."""
    unfinished = Job.objects.filter(Job.UNFINISHED, target_id__in=target_ids).select_for_update()
    wake({job.target_id for job in unfinished if job.target_id})


def wake_all_for(connection: Connection) -> None:
    errands, passes = connection.errands.filter(settled_at=None), connection.passes.filter(finished_at=None)
    wake([*errands.values_list("id", flat=True), *passes.values_list("id", flat=True)])
