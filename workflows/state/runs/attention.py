"""Which runs need a human to look at them."""

from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone

from governance.models import Review
from workflows.models.runs import Approval, Run, Step
from workflows.state.runs import access

STALLED_AFTER = timedelta(hours=1)


def with_status(runs: QuerySet[Run], status: str) -> QuerySet[Run]:
    return runs.alias(now=_status_now()).filter(now=status)


def awaited(runs: Iterable[Run]) -> dict[UUID, Approval.Status]:
    """For each run that stopped for an approval, return where that stands: pending while any one is."""
    stopped = [run for run in runs if run.awaits_approval and run.status == Run.Status.WAITING]
    statuses: dict[UUID, Approval.Status] = {}
    asked = Approval.objects.filter(run__in=stopped).defer("resource", "arguments", "note")
    for approval in asked.select_related("review"):
        if statuses.get(approval.run_id) != Approval.Status.PENDING:
            statuses[approval.run_id] = approval.status
    return statuses


def counts(runs: QuerySet[Run]) -> Counter[str]:
    return Counter(dict(runs.values_list(_status_now()).annotate(Count("id"))))


def stuck() -> Q:
    """Match the runs that should have moved in the last hour, and have not.

    One that waits for a reviewer, or for something that we know nothing of, is not among them.
    """
    now = timezone.now()
    asked = Approval.objects.filter(run=OuterRef("id"))
    answerable = asked.filter(
        Q(review__status=Review.Status.OPEN, expires_at__gt=now)
        | Q(review__decided_at__gt=now - STALLED_AFTER),
    ).exclude(review__status=Review.Status.WITHDRAWN)
    stalled = Q(finished_at=None, timeout_at__gt=now, updated_at__lte=now - STALLED_AFTER) & (
        ~Q(status=Run.Status.WAITING) | Q(~Exists(answerable), awaits_approval=True)
    )
    steps = Step.objects.filter(run=OuterRef("id"))
    abandoned = Q(status__in=[Run.Status.FAILED, Run.Status.CANCELLED]) | access.overdue()
    neglected = Q(Exists(steps.filter(undo=Step.Undo.PENDING)), updated_at__lte=now - STALLED_AFTER)
    return stalled | (abandoned & (neglected | Q(Exists(steps.filter(undo=Step.Undo.FAILED)))))


def stuck_runs(runs: QuerySet[Run]) -> QuerySet[Run]:
    unfinished = Run.objects.filter(finished_at=None).values("id")
    not_undone = (
        Step.objects.filter(undo__in=[Step.Undo.PENDING, Step.Undo.FAILED]).values("run_id").order_by()
    )
    # Only these can be stuck, and indexes find them among all the finished ones.
    return runs.filter(stuck(), id__in=unfinished.order_by().union(not_undone)).order_by("updated_at")


def stuck_ids(runs: Iterable[Run]) -> set[UUID]:
    return set(Run.objects.filter(stuck(), id__in=[run.id for run in runs]).values_list("id", flat=True))


def _status_now() -> Case:
    return Case(When(access.overdue(), then=Value(Run.Status.FAILED)), default=F("status"))
