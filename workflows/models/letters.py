from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.fields import EncryptedField, records_key
from governance.models import TenantRow
from governance.models.base import isolation
from workflows.models.privacy import PrivacyRequest


class Letter(TenantRow):
    """A message to a request's contact address. It is worded when it is sent."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting to be sent")
        SENT = "sent", _("Accepted by the mail server")
        FAILED = "failed", _("Not delivered")
        BY_HAND = "by_hand", _("To send by hand")
        SENT_BY_HAND = "sent_by_hand", _("Sent by hand")

    class Problem(models.TextChoices):
        REFUSED = "refused", _("The mail server refused the address.")
        DEFERRED = "deferred", _("The mail server did not take the message.")
        UNREACHABLE = "unreachable", _("The mail server could not be reached.")

    UNSENT = (Status.FAILED, Status.BY_HAND)

    request = models.ForeignKey(PrivacyRequest, models.CASCADE, "letters")
    status = models.CharField(choices=Status, default=Status.WAITING)
    text: EncryptedField[str] = EncryptedField(key=records_key, default=str)
    problem = models.CharField(choices=Problem, blank=True)
    tries = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]
        constraints = [isolation()]
        indexes = [
            models.Index(
                fields=["tenant", "due_at"], condition=models.Q(status="waiting"), name="letter_waiting"
            )
        ]
