from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from audit.columns import Column


class FormSubmission(models.Model):
    """A form that is being carried out, or has been. It has no tenant, since signing in is a form too."""

    id = Column.EVIDENCE(models.UUIDField(primary_key=True))
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    is_finished = models.BooleanField(default=False)
    # It is sealed under a key that only the sender can derive.
    reply = Column.CREDENTIAL(models.BinaryField(null=True))
    targets = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))  # digests

    def __str__(self) -> str:
        return f"form submission {self.pk}"
