from django.db import models
from django.utils.translation import gettext

from audit.columns import Column
from audit.verifier.faults import MESSAGES, Fault
from governance.models import TenantRow
from governance.models.base import isolation


class Verification(TenantRow):
    """One pass over a tenant's whole log."""

    log = models.PositiveIntegerField(default=0)  # how far it has come
    index = models.BigIntegerField(default=0)
    checked = models.BigIntegerField(default=0)
    finished_at = models.DateTimeField(null=True)
    finding = Column.EVIDENCE(models.JSONField(null=True))  # the fields of `Broken`

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(
                fields=["tenant"], condition=models.Q(finished_at=None), name="one_verification_at_a_time"
            ),
        ]
        indexes = [models.Index(fields=["tenant", "created_at", "id"], name="verification_by_time")]

    @property
    def status(self) -> str:
        return "running" if self.finished_at is None else "failed" if self.finding else "verified"

    @property
    def message(self) -> str:
        return gettext(MESSAGES[Fault(self.finding["fault"])]) % self.finding if self.finding else ""
