from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from audit.columns import Column
from governance.models.base import TenantRow, isolation
from governance.models.owners import Application, Subject
from governance.models.staff import Staff
from governance.vocabulary import Sensitivity


class Agent(TenantRow):
    slug = Column.SETUP(models.SlugField(db_index=False))
    name = Column.SETUP(models.CharField())
    application = models.ForeignKey(Application, models.PROTECT, "agents")
    purposes = Column.SETUP(ArrayField(models.SlugField()))
    sources = Column.EVIDENCE(ArrayField(models.CharField()))
    permissions = Column.EVIDENCE(ArrayField(models.CharField()))
    ceiling = models.CharField(choices=Sensitivity, default=Sensitivity.SENSITIVE)
    enabled = models.BooleanField(default=True)

    before_entry = models.Manager["Agent"]()

    class Meta:
        constraints = [
            isolation(open_before_entry=True),
            models.UniqueConstraint(fields=["tenant", "slug"], name="agent_once"),
        ]

    def __str__(self) -> str:
        return self.name


class ApiKey(TenantRow):
    agent = models.ForeignKey(Agent, models.CASCADE, "keys", null=True)
    staff = models.ForeignKey(Staff, models.CASCADE, "keys", null=True)
    digest = Column.CREDENTIAL(models.BinaryField(unique=True))
    hint = Column.CREDENTIAL(models.CharField())  # the last characters, to tell keys apart
    # These narrow the agent's permissions. None takes them all.
    permissions = Column.EVIDENCE(ArrayField(models.CharField(), null=True))
    subject = models.ForeignKey(Subject, models.CASCADE, "+", null=True)
    awaits_approval = models.BooleanField(default=False)
    last_used_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField(null=True)  # set when it is revoked or rotated
    expires_at = models.DateTimeField(null=True)  # set when it is made; a staff key always has one
    expiry_noticed = models.BooleanField(default=False)
    made_alone = models.BooleanField(default=False)  # an agent's, by one staff member with no second approver

    before_entry = models.Manager["ApiKey"]()

    class Meta:
        constraints = [
            isolation(open_before_entry=True),
            models.CheckConstraint(
                condition=models.Q(agent=None) ^ models.Q(staff=None), name="key_has_one_holder"
            ),
        ]

    @property
    def reach(self) -> list[str]:
        """An agent's key has those of the agent's present permissions that it was not narrowed from."""
        held = self.agent.permissions if self.agent else []
        return [name for name in held if self.permissions is None or name in self.permissions]

    @property
    def is_live(self) -> bool:
        return not self.has_expired and (self.ends_at is None or self.ends_at > timezone.now())

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @staticmethod
    def live(through: str = "") -> models.Q:
        """Match the keys that have neither ended nor expired. `through` is the path from another model."""
        not_ended, not_expired = (
            models.Q((f"{through}{name}__isnull", True)) | models.Q((f"{through}{name}__gt", timezone.now()))
            for name in ("ends_at", "expires_at")
        )
        return not_ended & not_expired


class IdempotencyRecord(TenantRow):
    """A POST that has been carried out. Its reply is sealed under a key that only the caller can derive."""

    request_digest = Column.CREDENTIAL(models.BinaryField())
    reply = Column.CREDENTIAL(models.BinaryField())

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["tenant", "created_at"], name="idempotency_by_time")]
