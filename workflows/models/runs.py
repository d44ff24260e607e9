"""A run's content is under its person's key or, if it is for no one, under its agent's application's."""

from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.columns import Column, person_id
from governance.fields import EncryptedField, owners_key
from governance.models import Agent, Review, Subject, Team, TenantRow
from governance.models.base import isolation


class TaskRow(TenantRow):
    owner_id = person_id(models.UUIDField())
    subject = models.ForeignKey(Subject, models.CASCADE, "+", null=True)

    class Meta:
        abstract = True


class Run(TaskRow):
    """The record of one task. The agent's own engine executes it."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Pending")
        RUNNING = "running", _("Running")
        WAITING = "waiting", _("Waiting")
        FAILED = "failed", _("Failed")
        COMPLETED = "completed", _("Completed")
        CANCELLED = "cancelled", _("Cancelled")

    agent_id = Column.EVIDENCE(models.UUIDField())
    workflow = Column.EVIDENCE(models.CharField())
    purpose = Column.EVIDENCE(models.SlugField(db_index=False, blank=True))  # if blank, its agent's usual one
    correlation_id = Column.EVIDENCE(models.CharField())
    status = models.CharField(choices=Status, default=Status.PENDING)
    version = models.PositiveIntegerField(default=1)
    awaits_approval = models.BooleanField(default=False)  # and not, say, a date
    current_step = Column.EVIDENCE(models.CharField(blank=True))
    retries = models.PositiveIntegerField(default=0)
    max_retries = models.PositiveIntegerField()
    actor: EncryptedField[str | None] = EncryptedField(key=owners_key, null=True)  # who asked for it
    resource: EncryptedField[str | None] = EncryptedField(key=owners_key, null=True)
    external_id: EncryptedField[str | None] = EncryptedField(key=owners_key, null=True)
    external_digest = Column.DIGEST(models.BinaryField(null=True))
    checkpoint: EncryptedField[Any] = EncryptedField(key=owners_key, null=True)
    result: EncryptedField[Any] = EncryptedField(key=owners_key, null=True)
    last_error: EncryptedField[str | None] = EncryptedField(key=owners_key, null=True)
    redacted = models.BooleanField(default=False)  # the checkpoint lost a secret
    updated_at = models.DateTimeField(default=timezone.now)
    timeout_at = models.DateTimeField()
    timed_out = models.BooleanField(default=False)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(
                fields=["external_digest", "agent_id", "owner_id"], name="run_external_id_once"
            ),
        ]
        indexes = [
            models.Index(fields=["tenant", "created_at", "id"], name="run_by_time"),
            models.Index(fields=["tenant", "finished_at"], name="run_by_finish"),
            models.Index(
                fields=["tenant", "timeout_at"], condition=models.Q(finished_at=None), name="run_unfinished"
            ),
        ]

    @property
    def is_abandoned(self) -> bool:
        """Return whether what it did is now to be undone."""
        return self.status in {Run.Status.FAILED, Run.Status.CANCELLED}

    @property
    def compensations(self) -> list["Step"]:
        """A step that broke off is among them: it may have had its effect."""
        steps = [step for step in self.steps.all() if step.undo] if self.is_abandoned else []
        return sorted(steps, key=lambda step: -step.position)

    @property
    def latest_approval(self) -> "Approval | None":
        return max(self.approvals.all(), key=lambda approval: approval.created_at, default=None)


class Step(TaskRow):
    class Status(models.TextChoices):
        RUNNING = "running", _("Started")
        COMPLETED = "completed", _("Completed")
        FAILED = "failed", _("Failed")

    class Undo(models.TextChoices):
        PENDING = "pending", _("To be undone")
        DONE = "done", _("Undone")
        FAILED = "failed", _("Could not be undone")

    run = models.ForeignKey(Run, models.CASCADE, "steps", db_index=False)
    position = models.PositiveIntegerField()
    name = Column.EVIDENCE(models.CharField())
    status = models.CharField(choices=Status)
    attempts = models.PositiveIntegerField(default=1)
    output: EncryptedField[Any] = EncryptedField(key=owners_key, null=True)
    error: EncryptedField[str | None] = EncryptedField(key=owners_key, null=True)
    finished_at = models.DateTimeField(null=True)
    compensation: EncryptedField[Any] = EncryptedField(key=owners_key, null=True)
    undo = models.CharField(choices=Undo, blank=True)  # blank when it has no compensation
    undo_error: EncryptedField[str | None] = EncryptedField(key=owners_key, null=True)

    class Meta:
        ordering = ["position"]
        constraints = [isolation(), models.UniqueConstraint(fields=["run", "name"], name="step_once")]
        indexes = [
            models.Index(
                fields=["run"], condition=models.Q(undo__in=["pending", "failed"]), name="step_not_undone"
            )
        ]


class Superseded(TaskRow):
    """Content that a run has overwritten, kept only while its person is under a hold."""

    run = models.ForeignKey(Run, models.CASCADE, "+")
    content: EncryptedField[dict[str, Any]] = EncryptedField(key=owners_key)

    class Meta:
        constraints = [isolation()]


class Approval(TaskRow):
    """Permits one exact action. It has the id of its review, which holds the digest and the decision."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting for a decision")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        EXPIRED = "expired", _("Expired")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        USED = "used", _("Approved and used")

    run = models.ForeignKey(Run, models.CASCADE, "approvals")
    review = models.OneToOneField(Review, models.CASCADE, related_name="+")
    tool = Column.EVIDENCE(models.CharField())
    resource: EncryptedField[str] = EncryptedField(key=owners_key)
    arguments: EncryptedField[dict[str, Any]] = EncryptedField(key=owners_key)
    note: EncryptedField[str | None] = EncryptedField(key=owners_key, null=True)
    expires_at = models.DateTimeField()
    withdrawn_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)
    call_id = Column.EVIDENCE(models.UUIDField(null=True))

    class Meta:
        ordering = ["created_at"]
        constraints = [isolation()]

    @property
    def status(self) -> "Approval.Status":
        if self.used_at:
            return self.Status.USED
        if self.review.status == Review.Status.REJECTED:
            return self.Status.REJECTED
        if self.withdrawn_at:
            return self.Status.WITHDRAWN
        if self.expires_at <= timezone.now() or self.review.status == Review.Status.WITHDRAWN:
            return self.Status.EXPIRED
        return self.Status.PENDING if self.review.status == Review.Status.OPEN else self.Status.APPROVED

    @property
    def is_live(self) -> bool:
        return self.status in {self.Status.PENDING, self.Status.APPROVED}


class ToolCall(TaskRow):
    class Status(models.TextChoices):
        STARTED = "started", _("No result reported")
        SUCCEEDED = "succeeded", _("Succeeded")
        FAILED = "failed", _("Failed")

    run = models.ForeignKey(Run, models.CASCADE, "calls", null=True)
    agent_id = Column.EVIDENCE(models.UUIDField())
    correlation_id = Column.EVIDENCE(models.CharField())
    tool = Column.EVIDENCE(models.CharField())
    resource: EncryptedField[str | None] = EncryptedField(key=owners_key, null=True)
    arguments: EncryptedField[dict[str, Any]] = EncryptedField(key=owners_key)
    approval_id = Column.EVIDENCE(models.UUIDField(null=True))
    # Why the call would have been refused, had the agent asked first.
    breach = Column.EVIDENCE(models.CharField(blank=True))
    status = models.CharField(choices=Status, default=Status.STARTED)
    output: EncryptedField[Any] = EncryptedField(key=owners_key, null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]
        constraints = [isolation()]
        indexes = [
            models.Index(
                fields=["tenant", "created_at"], condition=models.Q(run=None), name="call_without_run"
            )
        ]


class ToolRule(TenantRow):
    class Effect(models.TextChoices):
        ALLOW = "allow", _("Allow")
        APPROVAL_REQUIRED = "approval_required", _("Approval required")
        DENY = "deny", _("Deny")

    agent = models.ForeignKey(Agent, models.CASCADE, "+", null=True)  # none stands for every agent
    tool = Column.SETUP(models.CharField())  # in lower case; may end in *
    effect = models.CharField(choices=Effect)
    team = models.ForeignKey(Team, models.SET_NULL, "+", null=True)  # whose reviewers decide, beside admins

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(
                fields=["tenant", "agent", "tool"], nulls_distinct=False, name="tool_rule_once"
            ),
        ]
