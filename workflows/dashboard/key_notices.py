"""Tells whoever can replace a key that it is about to expire."""

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.vocabulary import Action
from governance import jobs
from governance.actors import SystemActor
from governance.agents import api_keys
from governance.db.changes import assign
from governance.events import record
from governance.models import ApiKey, Job
from governance.tenants import admins

_BATCH = 50


def due() -> QuerySet[ApiKey]:
    return api_keys.expiring().filter(expiry_noticed=False)


@jobs.job_kind("keys.notify", gettext_lazy("Give notice of keys that expire"), sends_mail=True)
def send_notices(actor: SystemActor, job: Job) -> jobs.Progress:
    keys = list(due().select_related("agent", "staff__user", "tenant")[:_BATCH])
    for key in keys:
        assign(key, expiry_noticed=True)
        record(actor, Action.KEY_EXPIRING, key, holder_id=key.agent_id or key.staff_id)
    if settings.EMAIL_HOST:
        get_connection().send_messages([message for key in keys for message in _messages(key)])
    return jobs.Progress("sending", len(keys), due().count())


def _messages(key: ApiKey) -> list[EmailMessage]:
    page = reverse("console:agent", args=[key.agent.slug]) if key.agent else reverse("console:account")
    subject = _("The key that ends in %s expires soon") % key.hint
    body = _(
        "A key of %(holder)s at %(tenant)s stops working at %(when)s. Rotate it before then:\n\n%(page)s\n"
    ) % {
        "holder": key.agent or key.staff,
        "tenant": key.tenant.name,
        "when": f"{key.expires_at:%Y-%m-%d %H:%M %Z}",
        "page": settings.SITE_URL + page,
    }
    readers = [key.staff] if key.staff else list(admins().select_related("user"))
    return [EmailMessage(subject, body, to=[each.user.email]) for each in readers]
