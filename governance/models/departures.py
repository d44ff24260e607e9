from django.db import models

from audit.columns import Column
from governance.models.base import TenantRow, isolation


class Departure(TenantRow):
    """The tombstone of an erased person. Only someone who knows their id can find it."""

    lookup = Column.DIGEST(models.BinaryField())
    # Where `lookup` was made from an alias, this is made from the person's own id.
    own_lookup = Column.DIGEST(models.BinaryField(null=True))

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["tenant", "lookup"], name="departure_by_lookup")]
