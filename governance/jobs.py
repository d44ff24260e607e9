"""Long work as rows.

A worker claims a job and does it in batches. Each batch locks the job's row, commits together with its
progress and extends the claim. If the worker dies, the lock goes and the claim lapses.
`workers` decides which job goes next.
"""

import logging
import math
import time
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple
from uuid import UUID

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.utils import timezone
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from audit.vocabulary import Action
from governance import actors
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.errors import Conflict
from governance.events import record
from governance.models import Job
from governance.models.base import found
from governance.people import holds
from governance.permissions import Permission
from governance.tenancy import in_tenant

logger = logging.getLogger(__name__)

MAX_RETRIES = 8
_SWEEP_LIMIT = 500
_LATE_AFTER = timedelta(minutes=2)


@dataclass(frozen=True)
class Progress:
    step: str
    advanced: int = 0
    remaining: int = 0
    wait: timedelta | None = None  # nothing has failed, but it cannot go on yet


# A job that ran ahead of the journal's replay could remove what a hold is about to keep again.
AFTER_THE_REPLAY = Progress("waiting for the journal", remaining=1, wait=timedelta(seconds=5))

Batch = Callable[[SystemActor, Job], Progress]


@dataclass(frozen=True)
class JobKind:
    name: str
    label: StrOrPromise
    batch: Batch
    sends_mail: bool = False
    is_urgent: bool = False  # it erases or deletes, and waits for no outside server


class Due(NamedTuple):
    id: UUID
    tenant_id: UUID
    kind: str
    due_at: datetime

    @property
    def is_urgent(self) -> bool:
        return self.kind in KINDS and KINDS[self.kind].is_urgent


KINDS: dict[str, JobKind] = {}


def job_kind(
    name: str, label: StrOrPromise, *, sends_mail: bool = False, is_urgent: bool = False
) -> Callable[[Batch], JobKind]:
    """Register a function that does one bounded batch. The job is done when nothing remains."""

    def register(batch: Batch) -> JobKind:
        KINDS[name] = JobKind(name, label, batch, sends_mail, is_urgent)
        return KINDS[name]

    return register


def visible_jobs(actor: Actor) -> QuerySet[Job]:
    actor.require(Permission.JOBS_READ)
    return Job.objects.all()


def access_job(actor: Actor, job_id: UUID) -> Job:
    return found(visible_jobs(actor).filter(id=job_id).first())


def latest_job(kind: JobKind, target_id: UUID) -> Job | None:
    return Job.objects.filter(kind=kind.name, target_id=target_id).order_by("created_at").last()


def failed_jobs() -> QuerySet[Job]:
    """Leave out any whose work a later job has taken up and finished, one way or the other."""
    same_work = Q(target_id=OuterRef("target_id")) | Q(target_id=None)
    later = Job.objects.filter(same_work, kind=OuterRef("kind"), created_at__gt=OuterRef("created_at"))
    return Job.objects.filter(~Exists(later.exclude(Job.UNFINISHED)), status=Job.Status.FAILED)


def failed_among(rows: Iterable[Job]) -> set[UUID]:
    return set(failed_jobs().filter(id__in=[each.id for each in rows]).values_list("id", flat=True))


def enqueue(actor: Actor, kind: JobKind, target_id: UUID | None = None) -> None:
    """Add a job. One without a target is dropped if its like is unfinished."""
    job = Job(kind=kind.name, target_id=target_id, correlation_id=actor.correlation_id)
    Job.objects.bulk_create([job], ignore_conflicts=True)
    transaction.on_commit(partial(_send, job.id))


@action(Permission.JOBS_RETRY)
def retry_job(actor: Actor, job_id: UUID) -> Job:
    """Run it now, whether it has given up or waits for its next try. Return the job that does the work."""
    job = found(visible_jobs(actor).select_for_update().filter(id=job_id).first())
    if not job.can_be_retried:
        raise Conflict(_("Only a job that has failed can be retried."), code="job_not_failed")
    if job.target_id is None:
        # The sweep queues this kind of work anew for as long as it is due.
        twin = Job.objects.filter(Job.UNFINISHED, kind=job.kind, target_id=None).exclude(id=job.id)
        if running := twin.filter(status=Job.Status.RUNNING).first():
            return running
        twin.delete()
    job.status, job.retries, job.due_at, job.finished_at = Job.Status.PENDING, 0, timezone.now(), None
    job.save()
    record(actor, Action.JOB_RETRIED, job, kind=job.kind)
    transaction.on_commit(partial(_send, job.id))
    return job


def is_stalled() -> bool:
    """Return whether one of the tenant's jobs has been due for so long that no worker seems to be running."""
    return Job.objects.filter(Job.UNFINISHED, due_at__lt=timezone.now() - _LATE_AFTER).exists()


def due_job_ids() -> list[UUID]:
    return list(_due().order_by("due_at").values_list("id", flat=True)[:_SWEEP_LIMIT])


def first_of_each_kind(without: Iterable[UUID] = ()) -> list[Due]:
    """Return each tenant's longest due job of each kind."""
    due = _due().exclude(id__in=without).order_by("tenant_id", "kind", "due_at").distinct("tenant_id", "kind")
    return [Due(*row) for row in due.values_list("id", "tenant_id", "kind", "due_at")]


def run(job_id: UUID) -> None:
    """Do all of the job here and now, unless a worker has it."""
    if held := claim(job_id):
        work_on(job_id, held)


def claim(job_id: UUID) -> UUID | None:
    """A job whose row is locked is in the middle of a batch, however long ago its claim has lapsed."""
    held = uuid.uuid4()
    after_crash = Case(When(status=Job.Status.RUNNING, claim__isnull=False, then=1), default=0)
    with transaction.atomic():
        if not _due().filter(id=job_id).select_for_update(skip_locked=True).values_list("id"):
            return None
        Job.before_entry.filter(id=job_id).update(
            status=Job.Status.RUNNING,
            claim=held,
            due_at=timezone.now() + settings.JOB_CLAIM,
            retries=F("retries") + after_crash,
        )
    return held


def work_on(job_id: UUID, held: UUID, seconds: float = math.inf) -> None:
    """Do batches until it rests or its turn is over. It is then due again, behind those that have waited."""
    ours = Job.before_entry.filter(id=job_id, claim=held, status=Job.Status.RUNNING)
    tenant_id, ends = ours.values_list("tenant_id", flat=True).first(), time.monotonic() + seconds
    while tenant_id:
        with in_tenant(tenant_id):
            job = ours.select_for_update().first()
            if job is None:
                return
            _advance(job)
            if job.status == Job.Status.RUNNING and time.monotonic() >= ends:
                job.claim, job.due_at = None, timezone.now()
            job.save()


def _advance(job: Job) -> None:
    actor = SystemActor(tenant_id=job.tenant_id, correlation_id=job.correlation_id)
    actors.correlation_id.set(job.correlation_id)
    try:
        with in_tenant(job.tenant_id):
            progress = KINDS[job.kind].batch(actor, job) if holds.are_current() else AFTER_THE_REPLAY
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.id, job.kind)
        _note_failure(job, error)
        return
    now = timezone.now()
    job.step, job.done = progress.step, job.done + progress.advanced
    job.total = job.done + progress.remaining
    job.due_at = now + (progress.wait or settings.JOB_CLAIM)
    if progress.wait:
        job.status = Job.Status.WAITING
    elif not progress.remaining:
        job.status, job.finished_at = Job.Status.COMPLETED, now


def _note_failure(job: Job, error: Exception) -> None:
    # An exception's message could quote content, so only its type is kept.
    job.last_error = type(error).__name__
    if job.retries >= MAX_RETRIES:
        job.status, job.finished_at = Job.Status.FAILED, timezone.now()
    else:
        job.status, job.due_at = Job.Status.PENDING, timezone.now() + timedelta(seconds=5 * 2**job.retries)
        job.retries += 1


def _due() -> QuerySet[Job]:
    return Job.before_entry.filter(Job.UNFINISHED, due_at__lte=timezone.now())


def _send(job_id: UUID) -> None:
    try:
        current_app.send_task("governance.tasks.run_job", [str(job_id)], retry=False, expires=60)
    except Exception as error:
        logger.warning(
            "The broker did not take job %s (%s); a worker will find it", job_id, type(error).__name__
        )
