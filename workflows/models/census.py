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
