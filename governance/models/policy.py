from typing import Self

from django.db import models

from audit.columns import Column
from governance.fields import EncryptedField, records_key
from governance.models.base import TenantRow, isolation


class PolicyVersion(TenantRow):
    """A draft until it is activated. The highest activated one is in force; none ever changes."""

    number = models.PositiveIntegerField()
    based_on = models.PositiveIntegerField(null=True)
    rules = Column.EVIDENCE(models.JSONField())
    author_id = Column.EVIDENCE(models.UUIDField(null=True))
    activated_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["tenant", "number"], name="policy_once")]

    @classmethod
    def in_force(cls) -> Self:
        return cls.objects.filter(activated_at__isnull=False).latest("number")


class ModelEndpoint(TenantRow):
    """An OpenAI-compatible service that an admin has chosen to send conversations to."""

    url = Column.SETUP(models.URLField(max_length=500))
    model = Column.SETUP(models.CharField())
    checks_conflicts = models.BooleanField(default=False)
    awaits_approval = models.BooleanField(default=False)
    api_key: EncryptedField[str | None] = EncryptedField(key=records_key, null=True)

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["tenant"], name="one_model_endpoint")]

    @property
    def model_code(self) -> str:
        """The model's id for the audit trail, which takes no @, so as to keep email addresses out."""
        return self.model.removeprefix("@").replace("@", ":")

    @property
    def has_key(self) -> bool:
        return bool(self.api_key)
