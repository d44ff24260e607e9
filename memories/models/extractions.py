from typing import Any

from django.db import models

from audit.columns import Column
from governance.fields import EncryptedField, subjects_key
from governance.models import ApiKey, Subject, TenantRow
from governance.models.base import isolation


class Extraction(TenantRow):
    """A conversation handed in to learn from. Its words go as soon as they have been read."""

    class Method(models.TextChoices):
        RULES = "rules"
        MODEL = "model"

    subject = models.ForeignKey(Subject, models.CASCADE, "+")
    key = models.ForeignKey(ApiKey, models.CASCADE, "+")  # whose permissions it acts with
    purpose = Column.EVIDENCE(models.SlugField(db_index=False))
    turns: EncryptedField[list[dict[str, str]] | None] = EncryptedField(key=subjects_key, null=True)
    candidates: EncryptedField[list[Any] | None] = EncryptedField(key=subjects_key, null=True)
    template: EncryptedField[dict[str, Any] | None] = EncryptedField(key=subjects_key, null=True)
    instructions: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)
    method = models.CharField(choices=Method, blank=True)
    results = Column.EVIDENCE(models.JSONField(default=list))  # outcomes, reason codes and ids
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["tenant", "created_at"], name="extraction_by_time")]
