from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone


class FormSubmission(models.Model):
    """A form that is being carried out, or has been. It has no tenant, since signing in is a form too."""

    id = models.UUIDField(primary_key=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    is_finished = models.BooleanField(default=False)
    reply = models.BinaryField(null=True)  # sealed under a key that only the sender can derive
    targets = ArrayField(models.UUIDField(), default=list)  # digests

    def __str__(self) -> str:
        return f"form submission {self.pk}"
