"""The codes that events are written in."""

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class ActorType(TextChoices):
    AGENT = "agent", _("An agent")
    STAFF = "staff", _("Staff")
    PERSON = "person", _("The person")
    SYSTEM = "system", _("Memsteward")


class Decision(TextChoices):
    ALLOW = "allow", _("Allowed")
    HOLD = "hold", _("Held")
    DENY = "deny", _("Refused")


class Action(TextChoices):
    MEMORY_CREATED = "memory.created", _("Memory written")
    MEMORY_UPDATED = "memory.updated", _("Memory changed")
    MEMORY_RENEWED = "memory.renewed", _("Memory renewed")
    MEMORY_UNCHANGED = "memory.unchanged", _("Duplicate or outdated write")
    MEMORY_USED = "memory.used", _("Memories recalled")
    MEMORY_READ = "memory.read", _("Memories read")
    MEMORY_SUPPRESSED = "memory.suppressed", _("Memory paused")
    MEMORY_RESUMED = "memory.resumed", _("Memory resumed")
    MEMORY_DELETED = "memory.deleted", _("Memory deleted")
    MEMORY_EXPIRED = "memory.expired", _("Memory expired")
    MEMORY_PURGED = "memory.purged", _("Text removed for good")
    MEMORY_REJECTED_POLICY = "memory.rejected_policy", _("Memory refused by policy")
    MEMORY_REJECTED_SENSITIVE = "memory.rejected_sensitive", _("Memory refused as sensitive")
    TRACE_READ = "trace.read", _("Trace read")
    TRACE_PURGED = "trace.purged", _("Old traces removed")
    REVIEW_APPROVED = "review.approved", _("Proposal approved")
    REVIEW_REJECTED = "review.rejected", _("Proposal rejected")
    ACCESS_DENIED = "access.denied", _("Access refused")
    SUBJECT_CREATED = "subject.created", _("Person first seen")
    PORTAL_LINK_CREATED = "portal.link_created", _("Portal link made")
    PORTAL_OPENED = "portal.opened", _("Portal opened")
    TENANT_CREATED = "tenant.created", _("Organisation created")
    TENANT_UPDATED = "tenant.updated", _("Organisation renamed")
    SELF_APPROVAL_SET = "tenant.self_approval_set", _("Self-approval switched")
    PURPOSE_CREATED = "purpose.created", _("Purpose added")
    PURPOSE_UPDATED = "purpose.updated", _("Purpose changed")
    TEAM_CREATED = "team.created", _("Team created")
    TEAM_UPDATED = "team.updated", _("Team renamed")
    MEMBER_ADDED = "team.member_added", _("Team member added")
    MEMBER_REMOVED = "team.member_removed", _("Team member removed")
    AGENT_CREATED = "agent.created", _("Agent registered")
    AGENT_UPDATED = "agent.updated", _("Agent changed")
    KEY_CREATED = "key.created", _("Key made")
    KEY_REVOKED = "key.revoked", _("Key revoked")
    STAFF_INVITED = "staff.invited", _("Staff invited")
    INVITATION_WITHDRAWN = "staff.invitation_withdrawn", _("Invitation withdrawn")
    STAFF_ADDED = "staff.added", _("Staff added")
    STAFF_UPDATED = "staff.updated", _("Staff changed")
    STAFF_REMOVED = "staff.removed", _("Staff removed")
    STAFF_SIGNED_IN = "staff.signed_in", _("Staff signed in")
    SIGN_IN_LINK_CREATED = "staff.link_created", _("Sign-in link made")
    JOB_RETRIED = "job.retried", _("Job retried")
    JOURNAL_REPLAYED = "journal.replayed", _("Journalled change applied again")
