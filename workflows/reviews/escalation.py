"""Puts a review before the admins when it is overdue, or when no reviewer of its team can approve it."""

from collections.abc import Iterator
from itertools import islice

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs
from governance.actors import SystemActor
from governance.db.changes import assign
from governance.events import NewEvent, record_all
from governance.models import Job, Review
from governance.people import owners
from governance.vocabulary import Scope
from workflows.reviews import settings
from workflows.reviews.reviewers import Reviewers

_BATCH = 100


def is_due() -> bool:
    return next(_changes(_waiting()), None) is not None


@jobs.job_kind("reviews.escalate", _("Escalate reviews"))
def escalate(actor: SystemActor, job: Job) -> jobs.Progress:
    seen = [review for review, _escalation, _assignee_stays in islice(_changes(_waiting()), _BATCH)]
    owners.lock_all(each.owner_id for each in seen)
    for review, escalation, assignee_stays in _changes(_waiting().filter(id__in=[each.id for each in seen])):
        if not assignee_stays:
            assign(review, assignee=None)
            record_all(actor, [NewEvent(Action.REVIEW_ASSIGNED, review, details={"unassigned": True})])
        if assign(review, escalation=escalation) and escalation:
            assign(review, noticed_at=None)
            record_all(actor, [NewEvent(Action.REVIEW_ESCALATED, review, result=escalation)])
    return jobs.Progress("escalating", len(seen), int(len(seen) == _BATCH))


def _waiting() -> QuerySet[Review]:
    return Review.objects.filter(status=Review.Status.OPEN).select_related("owner").order_by("created_at")


def _changes(rows: QuerySet[Review]) -> Iterator[tuple[Review, str, bool]]:
    """Yield each whose escalation is out of date, or whose assignee can no longer decide it."""
    if not rows:
        return
    reviewers, deadline = Reviewers(), timezone.now() - settings.current().target
    for review in rows:
        escalation = ""
        if review.created_at < deadline:
            escalation = Review.Escalation.OVERDUE
        elif review.owner.scope == Scope.TEAM and not reviewers.has_reviewer(review):
            escalation = Review.Escalation.NO_REVIEWER
        stays = review.assignee_id is None or review.assignee_id in {
            each.id for each in reviewers.over(review.owner_id)
        }
        if escalation != review.escalation or not stays:
            yield review, escalation, stays
