"""The email that tells compliance officers of an erasure's open decisions. It holds a count and a link."""

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance import jobs
from governance.actors import Actor, SystemActor
from governance.models import Job, Staff
from governance.permissions import Role
from workflows.models.erasure import Erasure


def ask_for_decisions(actor: Actor, erasure: Erasure) -> None:
    if settings.EMAIL_HOST:
        jobs.enqueue(actor, send_decision_notices, erasure.id)


@jobs.job_kind(
    "erasure.notify", gettext_lazy("Email compliance officers about shared memories"), sends_mail=True
)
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
