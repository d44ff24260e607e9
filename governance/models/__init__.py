from governance.models.agents import Agent, ApiKey, IdempotencyRecord
from governance.models.base import Tenant, TenantRow
from governance.models.departures import Departure
from governance.models.grants import AccessGrant
from governance.models.heartbeats import Heartbeat
from governance.models.holds import Hold
from governance.models.jobs import AppliedEntry, Job
from governance.models.mcp import Authorisation, McpAccess, McpClient
from governance.models.owners import Alias, Application, Owner, PortalLink, Subject, Team, TeamMember
from governance.models.policy import ModelEndpoint, PolicyVersion
from governance.models.portal import AddressCheck, PortalSettings
from governance.models.purposes import ConsentRecord, Notice, Purpose
from governance.models.reviews import Comment, RelatedItem, Review, ReviewSettings
from governance.models.safeguards import SecondApproval
from governance.models.staff import AccountLink, Invitation, Staff, User
from governance.models.submissions import FormSubmission

__all__ = [
    "AccessGrant",
    "AccountLink",
    "AddressCheck",
    "Agent",
    "Alias",
    "ApiKey",
    "Application",
    "AppliedEntry",
    "Authorisation",
    "Comment",
    "ConsentRecord",
    "Departure",
    "FormSubmission",
    "Heartbeat",
    "Hold",
    "IdempotencyRecord",
    "Invitation",
    "Job",
    "McpAccess",
    "McpClient",
    "ModelEndpoint",
    "Notice",
    "Owner",
    "PolicyVersion",
    "PortalLink",
    "PortalSettings",
    "Purpose",
    "RelatedItem",
    "Review",
    "ReviewSettings",
    "SecondApproval",
    "Staff",
    "Subject",
    "Team",
    "TeamMember",
    "Tenant",
    "TenantRow",
    "User",
]
