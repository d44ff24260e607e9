from django.db import models
from django.utils import timezone

from audit.columns import Column, person_id


class Key(models.Model):
    """A data key, wrapped by the master key."""

    id = person_id(models.UUIDField(primary_key=True), follows_merge=False)
    tenant_id = Column.EVIDENCE(models.UUIDField())
    wrapped = Column.CREDENTIAL(models.BinaryField())
    created_at = models.DateTimeField(default=timezone.now)
    destroyed_at = models.DateTimeField(null=True)  # the empty row tells a destroyed key from a lost one

    def __str__(self) -> str:
        return f"key {self.id}"


class JournalEntry(models.Model):
    """A change that has to outlive a restore. It holds ids, and whatever else it needs is sealed."""

    position = models.BigAutoField(primary_key=True)
    id = Column.EVIDENCE(models.UUIDField(unique=True))
    tenant_id = Column.EVIDENCE(models.UUIDField())
    kind = Column.EVIDENCE(models.CharField(max_length=64))
    target_id = person_id(models.UUIDField(db_index=True), follows_merge=False)
    facts = Column.EVIDENCE(models.JSONField(default=dict))
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["tenant_id", "kind", "position"], name="entry_by_kind")]

    def __str__(self) -> str:
        return f"{self.kind} {self.target_id}"


class LogHead(models.Model):
    """The last checkpoint signed under an origin of the audit log. The next one has to extend it."""

    origin = Column.EVIDENCE(models.CharField(primary_key=True, max_length=128))
    tenant_id = Column.EVIDENCE(models.UUIDField())
    number = models.PositiveIntegerField()
    cause = Column.EVIDENCE(models.CharField(max_length=32, blank=True))  # why the one before it ended
    checkpoint = Column.EVIDENCE(models.TextField(blank=True))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant_id", "number"], name="log_head_once")]

    def __str__(self) -> str:
        return self.origin
