from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.columns import Column, person_id
from governance.fields import EncryptedField, records_key
from governance.models.base import TenantRow, isolation


class Hold(TenantRow):
    """A duty to keep a person's data, or chosen memories.

    It has no foreign keys: it outlives what it kept, and has to come back into any restored database.
    """

    class Ground(models.TextChoices):
        """The exceptions of GDPR Article 17(3)."""

        LEGAL_CLAIMS = "legal_claims", _("Legal claims")
        LEGAL_DUTY = "legal_duty", _("A legal duty")
        PUBLIC_HEALTH = "public_health", _("Public health")
        ARCHIVING = "archiving", _("Archiving or research in the public interest")
        EXPRESSION = "expression", _("Freedom of expression and information")

    # The person whom it concerns, or None if it is on shared memories alone.
    subject_id = person_id(models.UUIDField(null=True))
    # One of the next two is empty. Someone who came back during their erasure is two subjects.
    subject_ids = person_id(ArrayField(models.UUIDField(), default=list))
    memory_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))
    matter: EncryptedField[str] = EncryptedField(key=records_key)
    ground = models.CharField(choices=Ground)
    reason: EncryptedField[str] = EncryptedField(key=records_key)
    owner_id = Column.EVIDENCE(models.UUIDField(null=True))  # the staff member who answers for it
    review_on = models.DateField()
    placed_by_id = Column.EVIDENCE(models.UUIDField(null=True))
    released_at = models.DateTimeField(null=True)
    released_by_id = Column.EVIDENCE(models.UUIDField(null=True))
    release_reason: EncryptedField[str | None] = EncryptedField(key=records_key, null=True)

    class Meta:
        constraints = [isolation()]
        indexes = [
            models.Index(fields=["tenant", "created_at", "id"], name="hold_by_time"),
            models.Index(
                fields=["tenant", "review_on"], condition=models.Q(released_at=None), name="hold_in_force"
            ),
        ]

    @property
    def number(self) -> str:
        return self.id.hex[:8].upper()

    @property
    def title(self) -> str:
        return self.matter or self.reason

    @property
    def is_on_a_person(self) -> bool:
        return bool(self.subject_ids)

    @property
    def is_due_for_review(self) -> bool:
        return self.released_at is None and self.review_on <= timezone.localdate()
