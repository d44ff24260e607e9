import uuid
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from audit.columns import Column, person_id
from audit.isolation import TenantIsolation
from audit.records import RECORD_FIELDS, rfc3339
from audit.vocabulary import ActorType, Decision

SCHEMA_VERSION = 1
FOUND_NOTHING = models.Q(details__empty=True) | models.Q(details__memories=[])  # of a recall


class Event(models.Model):
    """One thing that happened. It has no foreign keys, so no deletion elsewhere ever touches it."""

    id = models.BigAutoField(primary_key=True)
    schema_version = models.PositiveSmallIntegerField(default=SCHEMA_VERSION)
    event_id = Column.EVIDENCE(models.UUIDField(default=uuid.uuid4, unique=True))
    timestamp = models.DateTimeField(default=timezone.now)
    correlation_id = Column.EVIDENCE(models.CharField())
    tenant_id = Column.EVIDENCE(models.UUIDField())
    actor_type = models.CharField(choices=ActorType)
    actor_id = person_id(models.UUIDField(null=True), follows_merge=False)
    actor_role = Column.EVIDENCE(models.CharField(blank=True))
    agent_id = Column.EVIDENCE(models.UUIDField(null=True))
    subject_id = person_id(models.UUIDField(null=True), follows_merge=False)
    action = Column.EVIDENCE(models.CharField())
    resource_type = Column.EVIDENCE(models.CharField(blank=True))
    resource_id = person_id(models.UUIDField(null=True), follows_merge=False)
    tool_name = Column.EVIDENCE(models.CharField(blank=True))
    model = Column.EVIDENCE(models.CharField(blank=True))
    input_reference = Column.EVIDENCE(models.UUIDField(null=True))
    policy_decision = models.CharField(choices=Decision, default=Decision.ALLOW)
    policy_version = models.PositiveIntegerField(null=True)
    approval_id = Column.EVIDENCE(models.UUIDField(null=True))
    result = Column.EVIDENCE(models.CharField(default="ok"))
    details = Column.EVIDENCE(models.JSONField(default=dict))

    class Meta:
        constraints = [TenantIsolation(name="event_isolation")]
        indexes = [
            models.Index(fields=["tenant_id", "timestamp", "id"], name="event_by_time"),
            models.Index(fields=["tenant_id", "action", "timestamp"], name="event_by_action"),
            models.Index(fields=["subject_id", "timestamp"], name="event_by_subject"),
            models.Index(fields=["actor_id", "timestamp"], name="event_by_actor"),
            models.Index(fields=["resource_id", "action"], name="event_by_resource_action"),
            models.Index(fields=["correlation_id"], name="event_by_correlation"),
            models.Index(
                fields=["tenant_id", "timestamp"], condition=FOUND_NOTHING, name="event_found_nothing"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.event_id}"

    def as_record(self) -> dict[str, Any]:
        """Return the event as it is sealed. Any change to this form needs a new schema version."""
        values = {name: getattr(self, name) for name in RECORD_FIELDS}
        ids = {name: str(value) for name, value in values.items() if isinstance(value, uuid.UUID)}
        return values | ids | {"timestamp": rfc3339(self.timestamp)}


class Appearance(models.Model):
    """An event names a memory. Triggers keep these rows in step with the events, and nothing else may.

    Under row security Postgres cannot use an index on an event's `details`, so this table stands in for one.
    It repeats the event's time, action and person, so that uses are counted without reading their events.
    """

    id = models.BigAutoField(primary_key=True)
    tenant_id = Column.EVIDENCE(models.UUIDField())
    memory_id = Column.EVIDENCE(models.UUIDField())
    timestamp = models.DateTimeField()
    action = Column.EVIDENCE(models.CharField())
    subject_id = person_id(models.UUIDField(null=True), follows_merge=False)
    event = models.ForeignKey(Event, models.DO_NOTHING, "appearances", db_constraint=False, db_index=False)
    given = ArrayField(models.PositiveIntegerField())  # the versions whose text an agent got, lowest first

    class Meta:
        constraints = [
            TenantIsolation(name="appearance_isolation"),
            models.UniqueConstraint(
                fields=["memory_id", "timestamp", "event"],
                include=["tenant_id", "action", "subject_id", "given"],
                name="appearance_once",
            ),
        ]

    def __str__(self) -> str:
        return f"memory {self.memory_id} in event {self.event_id}"


class PendingEvent(models.Model):
    """An event that has not been sealed. A trigger adds the row, so no insert can leave it out."""

    id = models.BigIntegerField(primary_key=True)
    tenant_id = Column.EVIDENCE(models.UUIDField())

    class Meta:
        constraints = [TenantIsolation(name="pendingevent_isolation", open_before_entry=True)]
        indexes = [models.Index(fields=["tenant_id", "id"], name="pendingevent_by_tenant")]

    def __str__(self) -> str:
        return f"pending event {self.id}"


class Log(models.Model):
    """One Merkle tree under one origin. A tenant's next begins whenever its database has been turned back."""

    pk = models.CompositePrimaryKey("tenant_id", "number")
    tenant_id = Column.EVIDENCE(models.UUIDField())
    number = models.PositiveIntegerField()
    origin = Column.EVIDENCE(models.CharField())
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [TenantIsolation(name="log_isolation")]

    def __str__(self) -> str:
        return self.origin


class Leaf(models.Model):
    """An event's place and hash, which stay when retention drops the event."""

    pk = models.CompositePrimaryKey("tenant_id", "log", "index")
    tenant_id = Column.EVIDENCE(models.UUIDField())
    log = models.PositiveIntegerField()
    index = models.BigIntegerField()
    event_id = Column.EVIDENCE(models.UUIDField(db_index=True))
    hash = Column.EVIDENCE(models.BinaryField())
    stamp = Column.EVIDENCE(models.CharField())

    class Meta:
        constraints = [TenantIsolation(name="leaf_isolation")]

    def __str__(self) -> str:
        return f"leaf {self.index} of log {self.log}"


class Node(models.Model):
    """The hash of a perfect subtree."""

    pk = models.CompositePrimaryKey("tenant_id", "log", "level", "number")
    tenant_id = Column.EVIDENCE(models.UUIDField())
    log = models.PositiveIntegerField()
    level = models.PositiveSmallIntegerField()
    number = models.BigIntegerField()
    hash = Column.EVIDENCE(models.BinaryField())

    class Meta:
        constraints = [TenantIsolation(name="node_isolation")]

    def __str__(self) -> str:
        return f"node {self.number} at level {self.level} of log {self.log}"


class Seal(models.Model):
    """A signed checkpoint. The leaves below its size are sealed."""

    pk = models.CompositePrimaryKey("tenant_id", "log", "size")
    tenant_id = Column.EVIDENCE(models.UUIDField())
    log = models.PositiveIntegerField()
    size = models.BigIntegerField()
    checkpoint = Column.EVIDENCE(models.TextField())
    signed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [TenantIsolation(name="seal_isolation")]

    def __str__(self) -> str:
        return f"seal of {self.size} leaves of log {self.log}"
