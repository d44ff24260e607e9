"""Emails that tell reviewers that something has come. They hold counts and links, and never content."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance import jobs
from governance.actors import SystemActor
from governance.models import Job, Review, Staff
from governance.permissions import Role
from workflows.reviews.reviewers import Reviewers

# However many proposals arrive, a reviewer hears at most this often.
PAUSE = timedelta(minutes=15)


@dataclass(frozen=True)
class Line:
    words: str
    url: str


def waiting() -> QuerySet[Review]:
    return Review.objects.filter(status=Review.Status.OPEN)


def due() -> QuerySet[Review]:
    if not settings.EMAIL_HOST or Review.objects.filter(noticed_at__gt=timezone.now() - PAUSE).exists():
        return waiting().none()
    return waiting().filter(noticed_at=None)


@jobs.job_kind("reviews.notify", gettext_lazy("Email reviewers"), sends_mail=True)
def send_notices(actor: SystemActor, job: Job) -> jobs.Progress:
    fresh, reviewers, rows, messages = set(due()), Reviewers(), list(waiting()), []
    for membership in (each for each in reviewers.actors if each.wants_notices):
        theirs = [each for each in rows if reviewers.can_approve(membership, each)]
        if any(_is_news_to(membership, each) for each in fresh.intersection(theirs)):
            messages.append(email(membership, lines_about(theirs, membership)))
    get_connection().send_messages(messages)
    Review.objects.filter(id__in=[each.id for each in fresh]).update(noticed_at=timezone.now())
    return jobs.Progress("sending", len(messages))


def _is_news_to(membership: Staff, review: Review) -> bool:
    return review.assignee_id in {None, membership.id} or bool(
        review.escalation and Role.ADMIN in membership.roles
    )


def lines_about(rows: Sequence[Review], reader: Staff | None = None) -> list[Line]:
    overdue, unstaffed = (sum(each.escalation == why for each in rows) for why in Review.Escalation)
    mine = sum(each.assignee_id == reader.id for each in rows) if reader else 0
    everything = (
        ngettext("%d proposal waits for your review", "%d proposals wait for your review", len(rows))
        if reader
        else ngettext("%d proposal waits for review", "%d proposals wait for review", len(rows))
    )
    counted: list[tuple[int, str, dict[str, str]]] = [
        (len(rows), everything, {}),
        (mine, ngettext("%d is assigned to you", "%d are assigned to you", mine), {"assignee": "me"}),
        (overdue, ngettext("%d is overdue", "%d are overdue", overdue), {"age": "overdue"}),
        (
            unstaffed,
            ngettext("%d has no reviewer in its team", "%d have no reviewer in their team", unstaffed),
            {"age": "no_reviewer"},
        ),
    ]
    return [Line(words % count, link("reviews", **query)) for count, words, query in counted if count]


def link(route: str, **query: str) -> str:
    return str(settings.SITE_URL + reverse(f"console:{route}", query=query))


def email(reader: Staff, lines: Sequence[Line], subject: str = "") -> EmailMessage:
    first, *rest = lines
    parts = [
        _("%(subject)s at %(tenant)s:") % {"subject": first.words, "tenant": reader.tenant.name},
        first.url,
        *(f"{each.words}: {each.url}" for each in rest),
        _("You can turn these emails off at %s") % link("account"),
    ]
    return EmailMessage(subject or first.words, "\n\n".join(parts) + "\n", to=[reader.user.email])
