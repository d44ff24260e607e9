from django.db import models

from audit.columns import Column
from governance.fields import EncryptedField, subjects_key
from governance.models import Subject, TenantRow
from governance.models.base import isolation
from memories.models import Memory


class Feedback(TenantRow):
    """What an agent last said about how useful one private memory is."""

    class Rating(models.TextChoices):
        POSITIVE = "positive"
        NEGATIVE = "negative"
        VERY_NEGATIVE = "very_negative"

    subject = models.ForeignKey(Subject, models.CASCADE, "+")
    memory = models.ForeignKey(Memory, models.CASCADE, "+")
    agent_id = Column.EVIDENCE(models.UUIDField())
    rating = models.CharField(choices=Rating, blank=True)
    reason: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["tenant"], name="feedback_by_tenant")]
