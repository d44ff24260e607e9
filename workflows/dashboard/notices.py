"""Emails that tell staff that something waits. They hold a count and a link, and never content."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance import jobs, reviews
from governance.actors import Actor, SystemActor
from governance.auth.authentication import staff_actor
from governance.models import Job, Review, Staff
from governance.permissions import Permission, Role
from workflows.models.erasure import Erasure

# However many proposals arrive, a reviewer hears at most this often.
PAUSE = timedelta(minutes=15)


def due() -> QuerySet[Review]:
    waiting = Review.objects.filter(status=Review.Status.OPEN)
    if not settings.EMAIL_HOST or Review.objects.filter(noticed_at__gt=timezone.now() - PAUSE).exists():
        return waiting.none()
    return waiting.filter(noticed_at=None)


@jobs.job_kind("reviews.notify", gettext_lazy("Email reviewers"))
def send_notices(actor: SystemActor, job: Job) -> jobs.Progress:
    fresh = set(due().values_list("id", flat=True))
    staff = Staff.objects.filter(removed_at=None, wants_notices=True).select_related("user", "tenant")
    messages = [message for membership in staff if (message := _message(membership, fresh))]
    get_connection().send_messages(messages)
    Review.objects.filter(id__in=fresh).update(noticed_at=timezone.now())
    return jobs.Progress("sending", len(messages))


def _message(membership: Staff, fresh: set[UUID]) -> EmailMessage | None:
    reader = staff_actor(membership, [membership])
    if not reader.can(Permission.REVIEWS_DECIDE):
        return None
    theirs = [
        review.id
        for review in reviews.open_reviews(reader)
        if not reviews.is_own(reader, review) and not reviews.has_approved(reader, review)
    ]
    if fresh.isdisjoint(theirs):
        return None
    subject = ngettext(
        "%d proposal waits for your review", "%d proposals wait for your review", len(theirs)
    ) % len(theirs)
    body = _("%(subject)s at %(tenant)s:\n\n%(queue)s\n\nYou can turn these emails off at %(account)s\n") % {
        "subject": subject,
        "tenant": membership.tenant.name,
        "queue": settings.SITE_URL + reverse("console:reviews"),
        "account": settings.SITE_URL + reverse("console:account"),
    }
    return EmailMessage(subject, body, to=[membership.user.email])


def ask_for_decisions(actor: Actor, erasure: Erasure) -> None:
    if settings.EMAIL_HOST:
        jobs.enqueue(actor, send_decision_notices, erasure.id)


@jobs.job_kind("erasure.notify", gettext_lazy("Email compliance officers about shared memories"))
def send_decision_notices(actor: SystemActor, job: Job) -> jobs.Progress:
    erasure = Erasure.objects.filter(id__in=[job.target_id]).exclude(undecided_ids=[]).first()
    if erasure is None or erasure.decide_by is None:
        return jobs.Progress("sending")
    count = len(erasure.undecided_ids)
    subject = (
        ngettext("%d shared memory needs a decision", "%d shared memories need a decision", count) % count
    )
    body = _(
        "%(subject)s at %(tenant)s, for erasure %(number)s. What is undecided at %(when)s is erased.\n\n"
        "%(page)s\n\nYou can turn these emails off at %(account)s\n"
    ) % {
        "subject": subject,
        "tenant": erasure.tenant.name,
        "number": erasure.request.number,
        "when": erasure.decide_by.strftime("%Y-%m-%d %H:%M %Z"),
        "page": settings.SITE_URL + reverse("console:request", args=[erasure.id]),
        "account": settings.SITE_URL + reverse("console:account"),
    }
    officers = Staff.objects.filter(removed_at=None, wants_notices=True, roles__contains=[Role.COMPLIANCE])
    messages = [
        EmailMessage(subject, body, to=[each]) for each in officers.values_list("user__email", flat=True)
    ]
    get_connection().send_messages(messages)
    return jobs.Progress("sending", len(messages))
