"""People's own connections to the MCP server, through OAuth."""

import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from audit.columns import Column
from governance.models.agents import Agent
from governance.models.base import TenantRow, isolation
from governance.models.owners import Subject
from governance.vocabulary import Sensitivity


class McpClient(models.Model):
    """A program that has registered itself. It does so before anyone knows the tenant, and gains nothing."""

    id = Column.EVIDENCE(models.UUIDField(primary_key=True, default=uuid.uuid4))
    name = Column.SETUP(models.CharField())  # its own claim, which no one has checked
    redirect_uris = Column.SETUP(ArrayField(models.CharField()))
    secret_digest = Column.CREDENTIAL(models.BinaryField(null=True))
    used = models.BooleanField(default=False)  # whether anyone has ever agreed to it
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["created_at"], condition=models.Q(used=False), name="mcp_client_unused")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def client_id(self) -> str:
        return str(self.id)


class McpAccess(TenantRow):
    """Which clients people may connect to an agent. Without a row, none."""

    agent = models.OneToOneField(Agent, models.CASCADE, related_name="mcp_access")
    # Each is "localhost", an origin or a whole redirect address.
    clients = Column.SETUP(ArrayField(models.CharField(), default=list))
    # Someone with an address here may connect before any agent has met them.
    new_people_from = Column.SETUP(ArrayField(models.CharField(), default=list))

    before_entry = models.Manager["McpAccess"]()

    class Meta:
        verbose_name_plural = "MCP settings"
        constraints = [isolation(open_before_entry=True)]


class Authorisation(TenantRow):
    """A person's agreement that a client acts as an agent, for them alone. Ending it deletes the row."""

    subject = models.ForeignKey(Subject, models.CASCADE, "+")
    agent = models.ForeignKey(Agent, models.CASCADE, "+")
    client = models.ForeignKey(McpClient, models.DO_NOTHING, "+")  # a used client is never deleted
    redirect_uri = Column.SETUP(models.CharField())
    # What they agreed to. The agent can lose any of it later, and what the agent gains is not added.
    permissions = Column.EVIDENCE(ArrayField(models.CharField()))
    purposes = Column.SETUP(ArrayField(models.SlugField()))
    ceiling = models.CharField(choices=Sensitivity)
    expires_at = models.DateTimeField()
    last_used_at = models.DateTimeField(null=True)

    code_digest = Column.CREDENTIAL(models.BinaryField(unique=True))
    code_challenge = Column.CREDENTIAL(models.CharField())
    # The rest is None until the code has been exchanged.
    access_digest = Column.CREDENTIAL(models.BinaryField(null=True, unique=True))
    access_expires_at = models.DateTimeField(null=True)
    refresh_digest = Column.CREDENTIAL(models.BinaryField(null=True))
    # Of the half that all its refresh tokens share, by which a spent one is recognised.
    family_digest = Column.CREDENTIAL(models.BinaryField(null=True, unique=True))

    before_entry = models.Manager["Authorisation"]()

    class Meta:
        constraints = [isolation(open_before_entry=True)]
        indexes = [models.Index(fields=["tenant", "expires_at"], name="authorisation_by_expiry")]
