from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.columns import Column
from governance.fields import EncryptedField, records_key
from governance.models import TenantRow
from governance.models.base import isolation

MAX_URL = 500


class Topic(models.TextChoices):
    DELETIONS = "deletions", _("Deletions, expiries and erasures")
    CORRECTIONS = "corrections", _("Corrections")
    RESTRICTIONS = "restrictions", _("Restrictions, pauses and consent")
    REVIEWS = "reviews", _("Reviews and approvals")
    WAITING = "waiting", _("Items that wait for a person")
    REQUESTS = "requests", _("Privacy requests")
    CHECKPOINTS = "checkpoints", _("Checkpoints of the audit log, and its alarms")


class Webhook(TenantRow):
    name = Column.SETUP(models.CharField())
    url = Column.SETUP(models.URLField(max_length=MAX_URL))
    topics = ArrayField(models.CharField(choices=Topic))
    enabled = models.BooleanField(default=True)
    secret: EncryptedField[str] = EncryptedField(key=records_key)
    old_secret: EncryptedField[str | None] = EncryptedField(key=records_key, null=True)
    old_secret_until = models.DateTimeField(null=True)
    cursor = Column.EVIDENCE(models.CharField())  # how far through the feed its messages have been made
    checkpoint_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)  # in a row
    rests_until = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["tenant", "created_at", "id"], name="webhook_by_time")]

    @property
    def signing_secrets(self) -> list[str]:
        overlaps = self.old_secret_until and self.old_secret_until > timezone.now()
        return [self.secret, self.old_secret] if overlaps and self.old_secret else [self.secret]

    @property
    def topic_labels(self) -> list[str]:
        return [str(Topic(topic).label) for topic in self.topics]


class Delivery(TenantRow):
    """One message to one webhook. Its id is the message's, and is the same if a restore has it made again."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting")
        DELIVERED = "delivered", _("Delivered")
        FAILED = "failed", _("Given up")

    webhook = models.ForeignKey(Webhook, models.CASCADE, "deliveries", db_index=False)
    message = Column.EVIDENCE(models.JSONField())
    status = models.CharField(choices=Status, default=Status.PENDING)
    # Each attempt has its time, and a status or our own words for the error.
    attempts = Column.EVIDENCE(models.JSONField(default=list))
    tries = models.PositiveSmallIntegerField(default=0)  # since it was last queued
    queued_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [isolation()]
        indexes = [
            models.Index(fields=["webhook", "created_at", "id"], name="delivery_by_time"),
            models.Index(fields=["tenant", "status", "queued_at"], name="delivery_by_age"),
            models.Index(
                fields=["webhook", "due_at"], condition=models.Q(status="pending"), name="delivery_due"
            ),
        ]
