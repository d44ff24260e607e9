from django.db import models
from django.utils.translation import gettext_lazy as _

from audit.columns import Column
from governance.models.base import TenantRow, isolation
from governance.models.staff import Staff


class SecondApproval(TenantRow):
    """A step towards private memory that takes effect only when a second person agrees."""

    class Kind(models.TextChoices):
        KEY = "key", _("A new key")
        WIDENING = "widening", _("More reach for an agent")
        ENDPOINT = "endpoint", _("A new model endpoint")
        MCP_CLIENTS = "mcp_clients", _("New clients for people to connect")
        APPROVER = "approver", _("A new second approver")
        SWITCH_OFF = "switch_off", _("An end to second approvals for keys")

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        APPROVED = "approved", _("Approved")
        DECLINED = "declined", _("Declined")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    kind = models.CharField(choices=Kind)
    # The target is the key, the agent, its MCP access, the endpoint, the membership or the tenant.
    target_id = Column.EVIDENCE(models.UUIDField())
    # The permissions, purposes and ceiling that an agent would gain, or its new clients.
    additions = Column.EVIDENCE(models.JSONField(default=dict))
    status = models.CharField(choices=Status, default=Status.WAITING)
    asked_by = models.ForeignKey(Staff, models.PROTECT, "+", db_index=False)
    decided_by = models.ForeignKey(Staff, models.PROTECT, "+", null=True, db_index=False)
    decided_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["tenant", "status", "created_at"], name="second_approval_by_status")]

    @property
    def is_waiting(self) -> bool:
        return self.status == self.Status.WAITING
