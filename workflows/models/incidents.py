from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from audit.columns import Column
from governance.fields import EncryptedField, records_key
from governance.models import TenantRow
from governance.models.base import isolation
from governance.vocabulary import Source
from memories.models import Memory


class Incident(TenantRow):
    title: EncryptedField[str] = EncryptedField(key=records_key)
    agent_id = Column.EVIDENCE(models.UUIDField(null=True))
    key_id = Column.EVIDENCE(models.UUIDField(null=True))
    source = models.CharField(choices=Source, blank=True)
    source_ref: EncryptedField[str | None] = EncryptedField(key=records_key, null=True)
    since = models.DateTimeField()
    until = models.DateTimeField()
    opened_by_id = Column.EVIDENCE(models.UUIDField(null=True))
    closed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["tenant", "created_at", "id"], name="incident_by_time")]


class IncidentItem(TenantRow):
    """One memory that an incident touches."""

    class Outcome(models.TextChoices):
        RELEASED = "released", _("Released")
        ROLLED_BACK = "rolled_back", _("Rolled back")
        DELETED = "deleted", _("Deleted")
        OVERTAKEN = "overtaken", _("Replaced or gone already")

    incident = models.ForeignKey(Incident, models.CASCADE, "items", db_index=False)
    # An erasure takes the memory's row, and the record of whom its words reached has to stay. So use
    # `memory_id`, with `opening.living`, which also finds a global memory in the installation's tenant.
    memory = models.ForeignKey(Memory, models.DO_NOTHING, "+", db_constraint=False)
    numbers = ArrayField(models.PositiveIntegerField())  # its suspect versions
    derived = models.BooleanField(default=False)
    outcome = models.CharField(choices=Outcome, blank=True)

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(fields=["incident", "memory"], name="incident_item_once"),
        ]
