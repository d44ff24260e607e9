from django.db import models

from governance.models import Subject, TenantRow
from governance.models.base import isolation
from memories.models import Version


class MatchKey(TenantRow):
    """The digest of a match key, from a person's ids or from what one version of a memory says."""

    digest = models.BinaryField(db_index=True)
    subject = models.ForeignKey(Subject, models.CASCADE, "+", null=True)
    version = models.ForeignKey(Version, models.CASCADE, "+", null=True)

    class Meta:
        constraints = [
            isolation(),
            models.CheckConstraint(
                condition=models.Q(subject=None) ^ models.Q(version=None), name="match_key_has_one_source"
            ),
        ]
