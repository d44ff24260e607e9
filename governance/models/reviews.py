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

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(
                fields=["target_id"], condition=models.Q(status="open"), name="one_open_review"
            ),
        ]
        indexes = [models.Index(fields=["tenant", "status", "created_at", "id"], name="review_queue")]
