"""Writes down what time has done to runs, and removes old ones. Readers do not wait for this."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs, reviews
from governance.actors import SystemActor
from governance.events import record, record_all
from governance.models import Job, Review
from workflows.models.runs import Approval, Run, Superseded, ToolCall
from workflows.state import custody
from workflows.state.runs import access, deciding, transitions

_BATCH = 50


def anything_due() -> bool:
    return any(rows.exists() for rows in _all_due())


@jobs.job_kind("runs.tidy", _("Time out runs, and remove old ones"))
def tidy(actor: SystemActor, job: Job) -> jobs.Progress:
    """A batch locks at most one person or run, so it cannot deadlock with a writer."""
    if run := _overdue().first():
        access.lock(run)
        transitions.time_out(Run.objects.filter(id=run.id))
    elif lapsed := list(deciding.unanswerable().values_list("id", flat=True)[:_BATCH]):
        _close(actor, lapsed)
    else:
        _remove_some(actor)
    return jobs.Progress("tidying", 1, sum(rows.count() for rows in _all_due()))


def _close(actor: SystemActor, review_ids: list[UUID]) -> None:
    reviews.withdraw_reviews(review_ids)
    lapsed = Approval.objects.filter(id__in=review_ids, review__status=Review.Status.WITHDRAWN)
    for approval in lapsed.select_related("run"):
        record_all(access.within(actor, approval.run), [transitions.about(Action.APPROVAL_EXPIRED, approval)])


def _remove_some(actor: SystemActor) -> None:
    for old in _removable():
        if first := old.first():
            break
    else:
        return
    access.lock(first)
    ids = list(old.filter(subject_id=first.subject_id).values_list("id", flat=True)[:_BATCH])
    old.filter(id__in=ids).delete()
    record(actor, Action.RUN_PURGED, subject_id=first.subject_id, kind=first._meta.model_name, ids=ids)


def expired() -> QuerySet[Run]:
    return Run.objects.filter(access.outlived())


def due() -> QuerySet[Run]:
    return expired().exclude(custody.spared())


def _all_due() -> list[QuerySet[Any]]:
    return [_overdue(), deciding.unanswerable(), *_removable()]


def _overdue() -> QuerySet[Run]:
    return Run.objects.filter(access.overdue())


def _removable() -> list[QuerySet[Any]]:
    calls = ToolCall.objects.filter(run=None, created_at__lte=access.retention_start())
    return [due(), calls.exclude(custody.spared()), Superseded.objects.exclude(custody.spared())]
