from datetime import timedelta

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from audit.columns import Column, person_id
from governance.fields import EncryptedField, records_key
from governance.models.base import TenantRow, isolation
from governance.models.owners import Owner
from governance.models.staff import Staff


class Review(TenantRow):
    """A decision that staff owe. The app that opened it knows what its ids refer to."""

    class Status(models.TextChoices):
        OPEN = "open", _("Waiting")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    class Escalation(models.TextChoices):
        OVERDUE = "overdue", _("Overdue")
        NO_REVIEWER = "no_reviewer", _("No reviewer")

    kind = Column.EVIDENCE(models.CharField())
    target_id = Column.EVIDENCE(models.UUIDField(db_index=True))  # what would change, such as a memory
    item_id = Column.EVIDENCE(models.UUIDField())  # the proposal itself, such as a version
    owner = models.ForeignKey(Owner, models.CASCADE, "+")
    digest = Column.DIGEST(models.CharField(blank=True))
    status = models.CharField(choices=Status, default=Status.OPEN)
    # Everyone who had a hand in the proposal: users, and the subjects that an agent worked for.
    proposer_ids = person_id(ArrayField(models.UUIDField(), default=list))
    # The users who have approved this digest.
    approver_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))
    noticed_at = models.DateTimeField(null=True)  # when its reviewers were told
    decided_by = models.ForeignKey(Staff, models.PROTECT, "+", null=True, db_index=False)
    decided_at = models.DateTimeField(null=True)
    self_approved = models.BooleanField(default=False)
    reason: EncryptedField[str | None] = EncryptedField(key=records_key, null=True)
    assignee = models.ForeignKey(Staff, models.PROTECT, "+", null=True, db_index=False)
    escalation = models.CharField(choices=Escalation, blank=True, db_default="", default="")
    compared = models.BooleanField(db_default=False, default=False)  # with others, to find its group
    group_id = Column.EVIDENCE(models.UUIDField(null=True))
    resembles_id = Column.EVIDENCE(models.UUIDField(null=True))  # a review that was rejected
    # Of what was rejected, so that the same is refused. Lifting the rejection clears it.
    rejected_digest = Column.DIGEST(models.BinaryField(null=True))

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(
                fields=["target_id"], condition=models.Q(status="open"), name="one_open_review"
            ),
        ]
        indexes = [
            models.Index(fields=["tenant", "status", "created_at", "id"], name="review_queue"),
            models.Index(fields=["tenant", "decided_at"], name="review_by_decision"),
            models.Index(fields=["group_id"], condition=models.Q(status="open"), name="review_by_group"),
            models.Index(
                fields=["owner", "rejected_digest"],
                condition=models.Q(rejected_digest__isnull=False),
                name="review_by_rejection",
            ),
        ]

    @property
    def is_open(self) -> bool:
        return self.status == self.Status.OPEN

    @property
    def is_remembered(self) -> bool:
        return self.rejected_digest is not None


class RelatedItem(TenantRow):
    """Something on the same matter as a review's proposal: another proposal, or a wording in use."""

    review = models.ForeignKey(Review, models.CASCADE, "related")
    item_id = Column.EVIDENCE(models.UUIDField(db_index=True))

    class Meta:
        constraints = [isolation()]


class Comment(TenantRow):
    """It may quote the proposal, so it is removed when that is."""

    review = models.ForeignKey(Review, models.CASCADE, "comments")
    author = models.ForeignKey(Staff, models.PROTECT, "+", db_index=False)
    text: EncryptedField[str] = EncryptedField(key=records_key)

    class Meta:
        constraints = [isolation()]


class ReviewSettings(TenantRow):
    """How a tenant runs its queue. One that has changed nothing has no row."""

    class Digest(models.TextChoices):
        NEVER = "never", _("Never")
        DAILY = "daily", _("Every day")
        WEEKLY = "weekly", _("On Mondays")

    class Chat(models.TextChoices):
        SLACK = "slack", "Slack"
        TEAMS = "teams", "Microsoft Teams"

    target_hours = models.PositiveIntegerField(default=72)
    digest = models.CharField(choices=Digest, default=Digest.NEVER)
    digest_hour = models.PositiveSmallIntegerField(default=8)  # UTC
    digest_by_email = models.BooleanField(default=True)
    chat = models.CharField(choices=Chat, blank=True)
    chat_url: EncryptedField[str | None] = EncryptedField(
        key=records_key, null=True
    )  # whoever has it can post
    emailed_at = models.DateTimeField(null=True)
    posted_at = models.DateTimeField(null=True)
    chat_problem = Column.EVIDENCE(models.CharField(blank=True))  # with the last post

    class Meta:
        verbose_name_plural = "review settings"
        constraints = [isolation(), models.UniqueConstraint(fields=["tenant"], name="review_settings_once")]

    @property
    def target(self) -> timedelta:
        return timedelta(hours=self.target_hours)
