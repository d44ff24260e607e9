from uuid import UUID

from django.db import models

from audit.columns import Column
from governance.fields import EncryptedField, subjects_key
from governance.models import TenantRow
from governance.models.base import isolation
from memories.models import Trace


class ContextTrace(TenantRow):
    """What went into a context beside the memories, which its trace lists. The context itself is not kept."""

    trace = models.OneToOneField(Trace, models.CASCADE, related_name="context")
    session_id = Column.EVIDENCE(models.UUIDField(null=True))
    run_id = Column.EVIDENCE(models.UUIDField(null=True))
    strategy = Column.EVIDENCE(models.CharField())
    max_tokens = models.PositiveIntegerField()
    tokens = models.PositiveIntegerField()
    included = Column.EVIDENCE(models.JSONField())  # by section: ids, positions and indexes
    dropped = Column.EVIDENCE(models.JSONField())  # sections, reason codes and counts
    sources: EncryptedField[list[str] | None] = EncryptedField(key=subjects_key, null=True)  # of the passages

    erased_with = "trace__subject_id"

    class Meta:
        constraints = [isolation()]

    @property
    def subject_id(self) -> UUID | None:
        return self.trace.subject_id
