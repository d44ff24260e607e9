import json
from datetime import datetime, timedelta
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.columns import Column
from governance import policy
from governance.fields import EncryptedField, subjects_key
from governance.models import Subject, TenantRow
from governance.models.base import isolation
from memories.screening.opaque import without_files


def idle_limit() -> timedelta:
    return timedelta(hours=policy.active().rules.session_hours)


class Session(TenantRow):
    """One conversation between an agent and a person."""

    subject = models.ForeignKey(Subject, models.CASCADE, "+", db_index=False)
    agent_id = Column.EVIDENCE(models.UUIDField())
    purpose = Column.EVIDENCE(models.SlugField(db_index=False))
    name: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)
    name_digest = Column.DIGEST(models.BinaryField(null=True))
    is_clean = models.BooleanField(default=False)  # uses and learns no memory
    last_position = models.PositiveIntegerField(default=0)
    turn_count = models.PositiveIntegerField(default=0)
    size = models.PositiveIntegerField(default=0)  # of its turns, in bytes
    active_at = models.DateTimeField()
    kept_until = models.DateTimeField()  # by the policy at `active_at`: a longer one revives nothing
    ended_at = models.DateTimeField(null=True)
    extraction_id = Column.EVIDENCE(models.UUIDField(null=True))
    summary: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)
    summary_through = models.PositiveIntegerField(default=0)  # the last position that it covers
    summarised_at = models.DateTimeField(null=True)
    summary_model = Column.EVIDENCE(models.CharField(blank=True))  # blank when it quotes the turns

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(fields=["subject", "name_digest"], name="session_name_once"),
        ]
        indexes = [
            models.Index(fields=["tenant", "active_at", "id"], name="session_by_activity"),
            models.Index(fields=["tenant", "kept_until"], name="session_by_expiry"),
        ]

    @property
    def expires_at(self) -> datetime:
        # `visible_sessions` annotates the limit, so that a list reads the policy only once.
        return min(self.kept_until, self.active_at + (getattr(self, "idle_for", None) or idle_limit()))

    @property
    def is_only_held(self) -> bool:
        """Return whether it has expired or been cleared, so that only a hold can be keeping it."""
        return self.expires_at <= timezone.now()


class SessionPart(TenantRow):
    subject = models.ForeignKey(Subject, models.CASCADE, "+")
    removed_at = models.DateTimeField(null=True)  # out of every reader's reach, and kept for a hold

    class Meta:
        abstract = True
        indexes = [
            models.Index(
                fields=["tenant"], condition=models.Q(removed_at__isnull=False), name="%(class)s_removed"
            )
        ]


class Turn(SessionPart):
    class Role(models.TextChoices):
        USER = "user", _("Person")
        ASSISTANT = "assistant", _("Assistant")
        TOOL = "tool", _("Tool")
        SYSTEM = "system", _("System")
        DEVELOPER = "developer", _("Developer")

    session = models.ForeignKey(Session, models.CASCADE, "+", db_index=False)
    position = models.PositiveIntegerField()
    role = models.CharField(choices=Role)
    content: EncryptedField[str] = EncryptedField(key=subjects_key)
    whole: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)  # if `content` is trimmed
    item: EncryptedField[Any] = EncryptedField(key=subjects_key, null=True)
    tool: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)
    ref: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)
    citations: EncryptedField[list[str] | None] = EncryptedField(key=subjects_key, null=True)
    approval_id = Column.EVIDENCE(models.UUIDField(null=True))
    said_at = models.DateTimeField()
    size = models.PositiveIntegerField()
    trimmed = models.BooleanField(default=False)
    redacted = models.BooleanField(default=False)

    class Meta(SessionPart.Meta):
        constraints = [isolation(), models.UniqueConstraint(fields=["session", "position"], name="turn_once")]

    @property
    def words(self) -> str:
        """What it says, whichever way it was given."""
        if self.content or self.item is None:
            return self.content or self.ref or ""
        return json.dumps(without_files(self.item), ensure_ascii=False)


class SessionValue(SessionPart):
    """Something that holds for this conversation only."""

    session = models.ForeignKey(Session, models.CASCADE, "+")
    name: EncryptedField[str] = EncryptedField(key=subjects_key)
    name_digest = Column.DIGEST(models.BinaryField())
    value: EncryptedField[Any] = EncryptedField(key=subjects_key, null=True)
    redacted = models.BooleanField(default=False)
    updated_at = models.DateTimeField()

    class Meta(SessionPart.Meta):
        constraints = [
            isolation(),
            models.UniqueConstraint(
                fields=["session", "name_digest"], condition=models.Q(removed_at=None), name="value_once"
            ),
        ]

    @property
    def words(self) -> str:
        return self.value if isinstance(self.value, str) else json.dumps(self.value, ensure_ascii=False)
