"""What can be permitted, and what each staff role is permitted."""

from collections.abc import Iterable

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Permission(TextChoices):
    MEMORIES_READ = "memories:read", _("Recall and read memories")
    MEMORIES_WRITE = "memories:write", _("Write and correct memories")
    MEMORIES_DELETE = "memories:delete", _("Delete memories")
    SUBJECTS_LIST = "subjects:list", _("List people")
    SUBJECTS_ERASE = "subjects:erase", _("Erase people")
    SUBJECTS_LINK = "subjects:link", _("Add aliases and merge people")
    CONSENTS_WRITE = "consents:write", _("Pass on a person’s choices")
    PORTAL_LINK = "portal:link", _("Make portal links")
    STATE_READ = "state:read", _("Read sessions and runs")
    STATE_WRITE = "state:write", _("Write sessions and runs")
    REQUESTS_ACCESS = "requests:access", _("File verified access requests, and fetch their packages")
    AUDIT_WRITE = "audit:write", _("Report tool calls")

    SHARED_READ = "shared:read", _("Read shared memories")
    SHARED_WRITE = "shared:write", _("Propose shared memories")
    SHARED_DELETE = "shared:delete", _("Delete shared memories")
    REVIEWS_DECIDE = "reviews:decide", _("Decide reviews")
    ACCESS_ASK = "access:ask", _("Ask for access to a person, and approve a colleague’s")
    SETUP_READ = "setup:read", _("See agents, teams and staff")
    SETUP_WRITE = "setup:write", _("Change agents, teams and staff")
    AUDIT_READ = "audit:read", _("Read the audit trail")
    INCIDENTS_READ = "incidents:read", _("See incidents")
    INCIDENTS_WRITE = "incidents:write", _("Open and decide incidents")
    IMPORTS_WRITE = "imports:write", _("Import memories")
    JOBS_READ = "jobs:read", _("See jobs")
    JOBS_RETRY = "jobs:retry", _("Retry jobs")
    REQUESTS_READ = "requests:read", _("See privacy requests and holds")
    REQUESTS_WRITE = "requests:write", _("Answer privacy requests")
    HOLDS_WRITE = "holds:write", _("Place and release holds")
    REPORTS_READ = "reports:read", _("Read reports")


AGENT_PERMISSIONS = [
    Permission.MEMORIES_READ,
    Permission.MEMORIES_WRITE,
    Permission.MEMORIES_DELETE,
    Permission.PORTAL_LINK,
    Permission.CONSENTS_WRITE,
    Permission.SUBJECTS_LIST,
    Permission.SUBJECTS_ERASE,
    Permission.SUBJECTS_LINK,
    Permission.STATE_READ,
    Permission.STATE_WRITE,
    Permission.AUDIT_WRITE,
    Permission.REQUESTS_ACCESS,
]

PERSON_PERMISSIONS = frozenset(
    {
        Permission.MEMORIES_READ,
        Permission.MEMORIES_WRITE,
        Permission.MEMORIES_DELETE,
        Permission.CONSENTS_WRITE,
        Permission.STATE_READ,
        Permission.STATE_WRITE,
    }
)


class Role(TextChoices):
    ADMIN = "admin", _("Admin")
    REVIEWER = "reviewer", _("Reviewer")
    COMPLIANCE = "compliance", _("Compliance")
    AUDITOR = "auditor", _("Auditor")


_REVIEWER = {Permission.SHARED_READ, Permission.SHARED_WRITE, Permission.REVIEWS_DECIDE}
_OBSERVER = {
    Permission.SHARED_READ,
    Permission.SUBJECTS_LIST,
    Permission.SETUP_READ,
    Permission.AUDIT_READ,
    Permission.JOBS_READ,
    Permission.INCIDENTS_READ,
}
_AUDITOR = _OBSERVER | {Permission.REQUESTS_READ, Permission.REPORTS_READ}

# No role opens private text: that takes a grant of access to one person.
ROLE_PERMISSIONS = {
    Role.ADMIN: _REVIEWER
    | {Permission.ACCESS_ASK}
    | _OBSERVER
    | {Permission.IMPORTS_WRITE}
    | {Permission.INCIDENTS_WRITE, Permission.SHARED_DELETE, Permission.SETUP_WRITE, Permission.JOBS_RETRY},
    Role.REVIEWER: _REVIEWER,
    Role.COMPLIANCE: _AUDITOR
    | {Permission.ACCESS_ASK}
    | {Permission.JOBS_RETRY, Permission.REQUESTS_WRITE, Permission.HOLDS_WRITE, Permission.SUBJECTS_LINK},
    Role.AUDITOR: _AUDITOR,
}

# These roles have their permissions only over the teams that their holder reviews for.
TEAM_ROLES = frozenset({Role.REVIEWER})

ANY_STAFF = Permission.SHARED_READ  # every role has it, and no agent can
READ_SETUP = (Permission.SETUP_READ,)
WRITE_SETUP = (Permission.SETUP_WRITE,)


def permissions_of(roles: Iterable[str]) -> frozenset[Permission]:
    return frozenset(permission for role in roles for permission in ROLE_PERMISSIONS[Role(role)])
