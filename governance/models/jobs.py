from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.models.base import TenantRow, isolation

_UNFINISHED = models.Q(status__in=["pending", "running", "waiting"])


class Job(TenantRow):
    class Status(models.TextChoices):
        PENDING = "pending", _("Queued")
        RUNNING = "running", _("Running")
        WAITING = "waiting", _("Waiting")
        FAILED = "failed", _("Failed")
        COMPLETED = "completed", _("Done")

    UNFINISHED = _UNFINISHED

    kind = models.CharField()
    target_id = models.UUIDField(null=True)  # None for a job over the whole tenant, which runs one at a time
    correlation_id = models.CharField()
    status = models.CharField(choices=Status, default=Status.PENDING)
    step = models.CharField(blank=True)
    done = models.PositiveIntegerField(default=0)
    cursor = models.UUIDField(null=True)  # the last row done, for a job that walks through rows by id
    total = models.PositiveIntegerField(null=True)
    retries = models.PositiveIntegerField(default=0)
    last_error = models.CharField(blank=True)
    due_at = models.DateTimeField(default=timezone.now)  # while it runs: when its claim lapses
    claim = models.UUIDField(null=True)
    finished_at = models.DateTimeField(null=True)

    before_entry = models.Manager["Job"]()

    class Meta:
        constraints = [
            isolation(open_before_entry=True),
            models.UniqueConstraint(
                fields=["tenant", "kind"],
                condition=_UNFINISHED & models.Q(target_id=None),
                name="one_tenant_wide_job",
            ),
        ]
        indexes = [
            models.Index(fields=["due_at"], condition=_UNFINISHED, name="job_due"),
            models.Index(fields=["tenant", "created_at", "id"], name="job_by_time"),
        ]


class AppliedEntry(models.Model):
    """Marks a journal entry as part of this database. A restore forgets the mark along with the change."""

    position = models.BigAutoField(primary_key=True)
    entry_id = models.UUIDField(unique=True)

    def __str__(self) -> str:
        return f"applied entry {self.entry_id}"
