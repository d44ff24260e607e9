from django.db import models

from audit.columns import Column, person_id
from governance.models import Subject, TenantRow
from governance.models.base import isolation
from memories.models import Version


class MatchKey(TenantRow):
    """The digest of a match key, from a person's ids or from what one version of a memory says."""

    digest = Column.DIGEST(models.BinaryField(db_index=True))
    subject = models.ForeignKey(Subject, models.CASCADE, "+", null=True)
    version = models.ForeignKey(Version, models.CASCADE, "+", null=True)

    class Meta:
        constraints = [
            isolation(),
            models.CheckConstraint(
                condition=models.Q(subject=None) ^ models.Q(version=None), name="match_key_has_one_source"
            ),
        ]


class Refiling(TenantRow):
    """Moving one supposed person's LangGraph items to the people whom another label names."""

    # This is no foreign key, since the person is usually erased afterwards.
    subject_id = person_id(models.UUIDField(), follows_merge=False)
    subject_segment = models.PositiveSmallIntegerField()
    counts = Column.EVIDENCE(models.JSONField(default=dict))  # moved, dropped and left
    last_time = models.DateTimeField(null=True)
    last_id = Column.EVIDENCE(models.UUIDField(null=True))
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolation()]
