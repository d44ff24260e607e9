"""Classes every stored column, so that export and erasure cannot overlook one.

A test compares this with the models: a new column fails it until it is listed here.
"""

from dataclasses import dataclass
from enum import Enum, auto


class Holds(Enum):
    CONTENT = auto()  # encrypted under its owner's key; exported, and erased with them
    DIGEST = auto()  # keyed from content; useless once the key is gone
    RECORD = auto()  # encrypted under the tenant's key; outlives an erasure, with a retention of its own
    EVIDENCE = auto()  # ids, codes, numbers and times
    SETUP = auto()  # what admins name things, and staff's own accounts: never about the people remembered
    CREDENTIAL = auto()  # hashed or wrapped secrets


@dataclass(frozen=True)
class Table:
    evidence: str
    content: str = ""
    digests: str = ""
    records: str = ""
    setup: str = ""
    credentials: str = ""

    def columns(self) -> list[tuple[str, Holds]]:
        groups = {
            Holds.EVIDENCE: self.evidence,
            Holds.CONTENT: self.content,
            Holds.DIGEST: self.digests,
            Holds.RECORD: self.records,
            Holds.SETUP: self.setup,
            Holds.CREDENTIAL: self.credentials,
        }
        return [(name, holds) for holds, names in groups.items() for name in names.split()]


_ROW = "id tenant created_at "

TABLES = {
    "audit.Event": Table(
        "id schema_version event_id timestamp correlation_id tenant_id actor_type actor_id actor_role "
        "agent_id subject_id action resource_type resource_id tool_name model input_reference "
        "policy_decision policy_version approval_id result details"
    ),
    "audit.PendingEvent": Table("id tenant_id"),
    "governance.AccountLink": Table("id user created_at expires_at", credentials="digest"),
    "governance.Agent": Table(
        _ROW + "application sources permissions ceiling enabled", setup="slug name purposes"
    ),
    "governance.ApiKey": Table(
        _ROW + "agent staff permissions subject last_used_at ends_at", credentials="digest hint"
    ),
    "governance.Application": Table(_ROW, setup="slug"),
    "governance.AppliedEntry": Table("position entry_id"),
    "governance.ConsentRecord": Table(
        _ROW + "subject_id notice act memory_id relayed_by_id", records="categories"
    ),
    "governance.IdempotencyRecord": Table(_ROW, credentials="request_digest reply"),
    "governance.Invitation": Table(
        _ROW + "roles team_ids subject expires_at", setup="email", credentials="digest"
    ),
    "governance.Job": Table(
        _ROW
        + "kind target_id correlation_id status step done total retries last_error due_at claim finished_at"
    ),
    "governance.ModelEndpoint": Table(_ROW + "checks_conflicts", setup="url model", records="api_key"),
    "governance.Notice": Table(_ROW + "purpose number basis retention_days", setup="text"),
    "governance.Owner": Table(_ROW + "scope generation"),
    "governance.PolicyVersion": Table(_ROW + "number based_on rules author_id activated_at"),
    "governance.PortalLink": Table(_ROW + "subject trace_id redeemed_at expires_at", credentials="digest"),
    "governance.Purpose": Table(
        _ROW + "basis retention_days is_default notice_number", setup="slug name notice"
    ),
    "governance.Review": Table(
        _ROW + "kind target_id item_id owner status proposer_ids approver_ids noticed_at "
        "decided_by decided_at self_approved",
        digests="digest",
        records="reason",
    ),
    "governance.Staff": Table(
        _ROW + "roles team_ids subject user former_subject_ids wants_notices removed_at"
    ),
    "governance.Subject": Table(_ROW, content="external_id choices", digests="lookup"),
    "governance.Team": Table(_ROW, setup="slug name"),
    "governance.TeamMember": Table(_ROW + "team subject"),
    "governance.Tenant": Table("id is_demo self_approval created_at", setup="slug name"),
    "governance.User": Table("id last_login vouched_for", setup="email name", credentials="password"),
    "memories.Block": Table(_ROW + "owner embedding_model", content="content embedding"),
    "memories.Conflict": Table(
        _ROW + "owner older newer kind rule resolution resolved_at merged_number merged_from asked_id advice"
    ),
    "memories.Derivation": Table(_ROW + "parent child"),
    "memories.Extraction": Table(
        _ROW + "subject key purpose method results finished_at", content="turns candidates"
    ),
    "memories.Memory": Table(
        _ROW + "owner scope purpose origin_tenant_id status restrictions head pending last_number expires_at "
        "generation updated_at valid_until asked_at deleted_at purged_at",
        digests="key_digest",
    ),
    "memories.Stage": Table(
        _ROW + "memory owner generation version status restrictions sensitivity expires_at"
    ),
    "memories.Tombstone": Table(_ROW + "owner", digests="text_digest key_digest"),
    "memories.Trace": Table(
        _ROW + "agent_id subject purpose embedding_model correlation_id policy_version left_out",
        content="query answer_id",
        digests="answer_digest",
    ),
    "memories.Use": Table(
        _ROW + "trace memory_id version position standing score meaning keywords recency confidence used"
    ),
    "memories.Version": Table(
        _ROW + "memory owner number state embedding_model kind standing source confidence derived_from "
        "observed_at reaffirmed_at expires_at expiry_requested author_type author_id author_key_id "
        "worked_for_id served_from served_until confirmed_at kept_from kept_until awaits needed_agreement "
        "labels held_for compared sensitivity policy_version checked_under",
        content="content embedding categories",
        digests="digest text_digest",
    ),
    "vault.JournalEntry": Table("position id tenant_id kind target_id facts created_at"),
    "vault.Key": Table("id tenant_id created_at", credentials="wrapped"),
    "workflows.Incident": Table(
        _ROW + "agent_id key_id source since until opened_by_id closed_at", records="title source_ref"
    ),
    "workflows.IncidentItem": Table(_ROW + "incident memory numbers derived outcome"),
    # Django's and django-allauth's own
    "account.EmailAddress": Table("id user verified primary", setup="email"),
    "account.EmailConfirmation": Table("id email_address created sent", credentials="key"),
    "auth.Group": Table("id", setup="name"),
    "auth.Group_permissions": Table("id group permission"),
    "auth.Permission": Table("id name content_type codename"),
    "contenttypes.ContentType": Table("id app_label model"),
    "sessions.Session": Table("expire_date", credentials="session_key session_data"),
}
