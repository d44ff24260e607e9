import uuid

from django.db import models
from django.utils import timezone

from audit.isolation import TenantIsolation
from audit.vocabulary import ActorType, Decision

SCHEMA_VERSION = 1


class Event(models.Model):
    """One thing that happened. It has no foreign keys, so no deletion elsewhere ever touches it."""

    id = models.BigAutoField(primary_key=True)
    schema_version = models.PositiveSmallIntegerField(default=SCHEMA_VERSION)
    event_id = models.UUIDField(default=uuid.uuid4, unique=True)
    timestamp = models.DateTimeField(default=timezone.now)
    correlation_id = models.CharField()
    tenant_id = models.UUIDField()
    actor_type = models.CharField(choices=ActorType)
    actor_id = models.UUIDField(null=True)
    actor_role = models.CharField(blank=True)
    agent_id = models.UUIDField(null=True)
    subject_id = models.UUIDField(null=True)
    action = models.CharField()
    resource_type = models.CharField(blank=True)
    resource_id = models.UUIDField(null=True)
    tool_name = models.CharField(blank=True)
    model = models.CharField(blank=True)
    input_reference = models.UUIDField(null=True)
    policy_decision = models.CharField(choices=Decision, default=Decision.ALLOW)
    policy_version = models.PositiveIntegerField(null=True)
    approval_id = models.UUIDField(null=True)
    result = models.CharField(default="ok")
    details = models.JSONField(default=dict)

    class Meta:
        constraints = [TenantIsolation(name="event_isolation")]
        indexes = [
            models.Index(fields=["tenant_id", "timestamp", "id"], name="event_by_time"),
            models.Index(fields=["tenant_id", "action", "timestamp"], name="event_by_action"),
            models.Index(fields=["subject_id", "timestamp"], name="event_by_subject"),
            models.Index(fields=["actor_id", "timestamp"], name="event_by_actor"),
            models.Index(fields=["resource_id"], name="event_by_resource"),
            models.Index(fields=["correlation_id"], name="event_by_correlation"),
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.event_id}"


class PendingEvent(models.Model):
    """An event that has not been sealed. A trigger adds the row, so no insert can leave it out."""

    id = models.BigIntegerField(primary_key=True)
    tenant_id = models.UUIDField()

    class Meta:
        constraints = [TenantIsolation(name="pendingevent_isolation")]
        indexes = [models.Index(fields=["tenant_id", "id"], name="pendingevent_by_tenant")]

    def __str__(self) -> str:
        return f"pending event {self.id}"
