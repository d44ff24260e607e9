from django.db import models

from audit.columns import Column
from governance.fields import EncryptedField, subjects_key
from governance.models import Subject, TenantRow
from governance.models.base import isolation
from memories.models import Memory


class Feedback(TenantRow):
    """What an agent has said about how useful a memory is. It has the person whose memory or key it was."""

    class Rating(models.TextChoices):
        POSITIVE = "positive"
        NEGATIVE = "negative"
        VERY_NEGATIVE = "very_negative"

    subject = models.ForeignKey(Subject, models.CASCADE, "+", null=True)
    memory = models.ForeignKey(Memory, models.CASCADE, "+")
    agent_id = Column.EVIDENCE(models.UUIDField())
    rating = models.CharField(choices=Rating, blank=True)
    reason: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["tenant"], name="feedback_by_tenant")]
