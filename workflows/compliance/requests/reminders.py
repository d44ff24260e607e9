"""Emails compliance officers about deadlines. They hold a request's number and a link, and name no one."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.conf import settings as site
from django.core.mail import EmailMessage, get_connection
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance import jobs
from governance.actors import SystemActor
from governance.models import Job, Staff, Tenant
from governance.permissions import Role
from workflows.compliance.requests import settings
from workflows.compliance.requests.timing import SOON, timing_of
from workflows.models.privacy import PrivacyRequest

DAYS_BEFORE = (SOON, 3, 1, 0)
_MORNING = time(7)
_LISTED = 50


def anything_due(delay: timedelta) -> bool:
    """A reminder waits for the delay, so that requests that arrive together share an email."""
    return bool(site.EMAIL_HOST) and _due(timezone.now() - delay).exists()


@jobs.job_kind("requests.remind", gettext_lazy("Email compliance officers"), sends_mail=True)
def remind(actor: SystemActor, job: Job) -> jobs.Progress:
    requests = list(_due(timezone.now()).order_by("due_on", "created_at"))
    officers = Staff.objects.filter(removed_at=None, wants_notices=True, roles__contains=[Role.COMPLIANCE])
    if requests:
        subject, body = _message(Tenant.objects.get(id=actor.tenant_id), requests)
        addresses = officers.values_list("user__email", flat=True)
        get_connection().send_messages([EmailMessage(subject, body, to=[each]) for each in addresses])
    for request in requests:
        _due(timezone.now()).filter(id=request.id).update(remind_at=next_reminder(request))
    return jobs.Progress("sending", len(requests))


def next_reminder(request: PrivacyRequest) -> datetime:
    """Before the deadline, before an acknowledgement is due, and on every day after the deadline."""
    desk = settings.current()
    now = timing_of(request, desk)
    days = [now.deadline.due_on - timedelta(days=before) for before in DAYS_BEFORE]
    if now.acknowledge_by:
        days += [now.acknowledge_by - timedelta(days=before) for before in (3, 0)]
    day = min((each for each in days if each > desk.today), default=desk.today + timedelta(days=1))
    return datetime.combine(day, _MORNING, ZoneInfo(desk.time_zone))


def _due(by: datetime) -> QuerySet[PrivacyRequest]:
    return PrivacyRequest.objects.filter(PrivacyRequest.OPEN, remind_at__lte=by)


def _message(tenant: Tenant, requests: list[PrivacyRequest]) -> tuple[str, str]:
    subject = ngettext(
        "%(count)d privacy request needs an answer (%(first)s)",
        "%(count)d privacy requests need an answer (the first: %(first)s)",
        len(requests),
    ) % {"count": len(requests), "first": timing_of(requests[0]).words.lower()}
    footer = _(
        "All open requests at %(tenant)s: %(queue)s\n\nYou can turn these emails off at %(account)s\n"
    ) % {
        "tenant": tenant.name,
        "queue": site.SITE_URL + reverse("console:requests"),
        "account": site.SITE_URL + reverse("console:account"),
    }
    return subject, "\n\n".join([*map(_line, requests[:_LISTED]), footer])


def _line(request: PrivacyRequest) -> str:
    now = timing_of(request)
    line = f"{request.get_type_display()} {request.number}: {now.words} ({now.deadline.due_on.isoformat()})."
    if now.acknowledge_by:
        line += " " + _("Acknowledge it by %s.") % now.acknowledge_by.isoformat()
    return f"{line}\n{site.SITE_URL}{reverse('console:request', args=[request.id])}"
