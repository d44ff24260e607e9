from django.contrib.postgres.fields import ArrayField
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from audit.columns import Column
from governance.models import TenantRow
from governance.models.base import isolation


class Census(TenantRow):
    """The latest count of a tenant that is too large to count for each page."""

    figures = Column.EVIDENCE(models.JSONField(encoder=DjangoJSONEncoder))

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["tenant"], name="census_once")]


class Tally(TenantRow):
    """How many rows of one of the insights' sources have these values."""

    source = Column.EVIDENCE(models.CharField())
    day = models.DateField(null=True)
    agent_id = Column.EVIDENCE(models.UUIDField(null=True))
    purpose = Column.EVIDENCE(models.CharField(blank=True))
    detail = Column.EVIDENCE(models.CharField(blank=True))
    team_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))
    count = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name_plural = "tallies"
        constraints = [isolation()]
        indexes = [models.Index(fields=["tenant", "source", "day"], name="tally_by_day")]
