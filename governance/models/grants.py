from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property

from django.db import models
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext_lazy as _

from audit.columns import Column, person_id
from governance.fields import EncryptedField, records_key
from governance.models.base import TenantRow, isolation
from governance.models.cases import open_cases
from governance.models.owners import Subject
from governance.models.staff import Staff

# How long a request for a second approval waits for its answer.
APPROVAL_WINDOW = timedelta(days=3)


class AccessPurpose(models.TextChoices):
    """Why staff look. The person reads these words."""

    PRIVACY_REQUEST = "privacy_request", _("To answer a privacy request")
    SUPPORT = "support", _("To help with a problem")
    CORRECTION = "correction", _("To correct a mistake")
    INCIDENT = "incident", _("To look into a security incident")
    LEGAL = "legal", _("To meet a legal obligation")


class AccessGrant(TenantRow):
    """Lets one staff member see one person's private content. As a record, it outlives the person."""

    class Special(models.TextChoices):
        """Whether special categories are included."""

        NOT_ASKED = "not_asked", _("Left out")
        WAITING = "waiting", _("Waiting for a second approver")
        APPROVED = "approved", _("Included")
        DECLINED = "declined", _("Declined")

    staff = models.ForeignKey(Staff, models.PROTECT, "grants", db_index=False)
    subject_id = person_id(models.UUIDField())
    purpose = models.CharField(choices=AccessPurpose)
    case_id = Column.EVIDENCE(models.UUIDField(null=True))  # the privacy request or the hold that it serves
    reason: EncryptedField[str] = EncryptedField(key=records_key)
    minutes = models.PositiveIntegerField()
    expires_at = models.DateTimeField()
    special = models.CharField(choices=Special, default=Special.NOT_ASKED)
    decided_by = models.ForeignKey(Staff, models.PROTECT, "+", null=True, db_index=False)
    decided_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolation()]
        indexes = [
            models.Index(fields=["staff", "subject_id", "expires_at"], name="grant_by_holder"),
            models.Index(fields=["tenant", "created_at", "id"], name="grant_by_time"),
        ]

    @cached_property
    def has_lapsed(self) -> bool:
        """Return whether its case has closed or its person is gone, so that it opens nothing."""
        return with_cases_checked([self])[0].has_lapsed

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()

    @property
    def is_live(self) -> bool:
        return self.ended_at is None and not self.has_expired and not self.has_lapsed

    @property
    def is_waiting(self) -> bool:
        in_time = self.created_at > timezone.now() - APPROVAL_WINDOW
        return (
            self.special == self.Special.WAITING and self.ended_at is None and in_time and not self.has_lapsed
        )

    @property
    def special_in_words(self) -> str:
        if self.special == self.Special.WAITING and not self.is_waiting:
            return str(_("Asked for, and never decided"))
        return self.get_special_display()

    @property
    def length(self) -> str:
        return timesince(self.created_at, self.created_at + timedelta(minutes=self.minutes))

    @property
    def includes_special(self) -> bool:
        return self.special == self.Special.APPROVED


def with_cases_checked(grants: Iterable[AccessGrant]) -> list[AccessGrant]:
    """Work out `has_lapsed` for many grants at once."""
    grants = list(grants)
    cases = open_cases({each.subject_id for each in grants if each.case_id})
    people = Subject.objects.filter(id__in=[each.subject_id for each in grants if not each.case_id])
    grounds = {
        *((case.subject_id, case.id) for case in cases),
        *((each.id, None) for each in people.only("id")),
    }
    for each in grants:
        each.has_lapsed = (each.subject_id, each.case_id) not in grounds
    return grants
