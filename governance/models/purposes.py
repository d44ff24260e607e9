from django.db import models

from governance.models.base import TenantRow, isolation
from governance.vocabulary import Basis


class Purpose(TenantRow):
    """Why memories are kept, and for how long. Other rows name it by its slug, which never changes."""

    slug = models.SlugField(db_index=False)
    name = models.CharField()
    basis = models.CharField(choices=Basis)
    retention_days = models.PositiveIntegerField()
    is_default = models.BooleanField(default=False)

    class Meta:
        ordering = ["-is_default", "created_at", "slug"]
        constraints = [
            isolation(),
            models.UniqueConstraint(fields=["tenant", "slug"], name="purpose_once"),
            models.UniqueConstraint(
                fields=["tenant"], condition=models.Q(is_default=True), name="one_default_purpose"
            ),
        ]

    def __str__(self) -> str:
        return self.name
