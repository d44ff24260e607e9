from django.db import models

from audit.columns import Column


class Heartbeat(models.Model):
    """When a part of the installation last did its work. It has no tenant, since the parts serve all."""

    class Part(models.TextChoices):
        WORKER = "worker"
        SEALER = "sealer"
        SCHEDULED_BACKUP = "scheduled_backup"
        MANUAL_BACKUP = "manual_backup"

    part = Column.EVIDENCE(models.CharField(primary_key=True, max_length=32, choices=Part))
    seen_at = models.DateTimeField()
    facts = Column.SETUP(models.JSONField(default=dict))

    def __str__(self) -> str:
        return self.part
