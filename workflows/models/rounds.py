from django.db import models

from governance.models import TenantRow
from governance.models.base import isolation


class Round(TenantRow):
    """When the sweep last went through a tenant. One without a row is next."""

    made_at = models.DateTimeField()
    stirred_at = models.DateTimeField()  # when it last had new events, or work that was due

    before_entry = models.Manager["Round"]()

    class Meta:
        constraints = [
            isolation(open_before_entry=True),
            models.UniqueConstraint(fields=["tenant"], name="round_once"),
        ]
