from django.db import models

from governance.models.base import TenantRow, isolation


class Departure(TenantRow):
    """The tombstone of an erased person. Only someone who knows their id can find it."""

    lookup = models.BinaryField()
    own_lookup = models.BinaryField(null=True)  # of their own id, where `lookup` is of an alias

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["tenant", "lookup"], name="departure_by_lookup")]
