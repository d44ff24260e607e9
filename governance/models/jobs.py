from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.columns import Column, person_id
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

    kind = Column.EVIDENCE(models.CharField())
    # A job over the whole tenant has no target, and only one of its kind runs at a time.
    target_id = person_id(models.UUIDField(null=True))
    correlation_id = Column.EVIDENCE(models.CharField())
    status = models.CharField(choices=Status, default=Status.PENDING)
    step = Column.EVIDENCE(models.CharField(blank=True))
    done = models.PositiveIntegerField(default=0)
    # A job that walks through rows by id notes the last one done.
    cursor = Column.EVIDENCE(models.UUIDField(null=True))
    total = models.PositiveIntegerField(null=True)
    retries = models.PositiveIntegerField(default=0)
    last_error = Column.EVIDENCE(models.CharField(blank=True))
    due_at = models.DateTimeField(default=timezone.now)  # while it runs: when its claim lapses
    claim = Column.EVIDENCE(models.UUIDField(null=True))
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
            models.Index(fields=["tenant", "kind", "created_at"], name="job_by_kind"),
            models.Index(fields=["tenant"], condition=models.Q(status="failed"), name="job_failed"),
        ]

    @property
    def can_be_retried(self) -> bool:
        return self.status == self.Status.FAILED or (self.status == self.Status.PENDING and self.retries > 0)


class AppliedEntry(models.Model):
    """Marks a journal entry as part of this database. A restore forgets the mark along with the change."""

    position = models.BigAutoField(primary_key=True)
    entry_id = Column.EVIDENCE(models.UUIDField(unique=True))
    is_bookmark = models.BooleanField(default=False, db_default=False)  # all before it are applied too

    class Meta:
        indexes = [
            models.Index(fields=["position"], condition=models.Q(is_bookmark=True), name="journal_bookmark")
        ]

    def __str__(self) -> str:
        return f"applied entry {self.entry_id}"
