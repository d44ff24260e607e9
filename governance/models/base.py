import uuid
from typing import ClassVar, Self, TypeVar

from django.db import models
from django.utils import timezone

from audit.columns import Column
from audit.isolation import TenantIsolation
from governance.errors import NotFound
from governance.tenancy import INSTALLATION_ID, current_tenant_id, entered_tenant_id

M = TypeVar("M", bound=models.Model)
T = TypeVar("T")


class Tenant(models.Model):
    id = Column.EVIDENCE(models.UUIDField(primary_key=True, default=uuid.uuid4))
    slug = Column.SETUP(models.SlugField(unique=True))
    name = Column.SETUP(models.CharField())
    is_demo = models.BooleanField(default=False)
    self_approval = models.BooleanField(default=False)
    needs_second_factor = models.BooleanField(default=False)
    keys_need_approval = models.BooleanField(default=True)  # wherever there is a second approver
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def is_installation(self) -> bool:
        return self.id == INSTALLATION_ID


class TenantManager(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        # Row security would answer with no rows, which hides the mistake.
        current_tenant_id()
        return super().get_queryset()


class TenantRow(models.Model):
    """A row that belongs to the tenant in which it was made."""

    id = Column.EVIDENCE(models.UUIDField(primary_key=True, default=uuid.uuid4))
    tenant = models.ForeignKey(Tenant, models.PROTECT, "+", default=entered_tenant_id, db_index=False)
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[TenantManager[Self]] = TenantManager()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"


def isolation(*, open_before_entry: bool = False, also_readable: str = "") -> TenantIsolation:
    return TenantIsolation(
        name="%(class)s_isolation", open_before_entry=open_before_entry, also_readable=also_readable
    )


def found(row: T | None) -> T:
    if row is None:
        raise NotFound
    return row
