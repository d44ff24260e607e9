from workflows.inventory.table import ROW, Table

TABLES = {
    "governance.AccountLink": Table("id user created_at expires_at", credentials="digest"),
    "governance.Agent": Table(
        ROW + "application sources permissions ceiling enabled", setup="slug name purposes"
    ),
    "governance.Alias": Table(
        ROW + "subject type ended", content="value", digests="lookup", person="subject_id"
    ),
    "governance.ApiKey": Table(
        ROW + "agent staff permissions subject awaits_approval last_used_at ends_at "
        "expires_at expiry_noticed made_alone",
        credentials="digest hint",
        person="subject_id",
    ),
    "governance.Application": Table(ROW, setup="slug"),
    "governance.AppliedEntry": Table("position entry_id"),
    "governance.ConsentRecord": Table(
        ROW + "subject_id notice act memory_id released_ids relayed_by_id", records="categories"
    ),
    "governance.FormSubmission": Table("id created_at is_finished targets", credentials="reply"),
    "governance.IdempotencyRecord": Table(ROW, credentials="request_digest reply"),
    "governance.Invitation": Table(
        ROW + "roles team_ids subject invited_by_id expires_at", setup="email", credentials="digest"
    ),
    "governance.Job": Table(
        ROW
        + "kind target_id correlation_id status step done total retries last_error due_at claim finished_at"
        + " cursor"
    ),
    "governance.ModelEndpoint": Table(
        ROW + "checks_conflicts awaits_approval", setup="url model", records="api_key"
    ),
    "governance.Notice": Table(ROW + "purpose number basis retention_days", setup="text"),
    "governance.Owner": Table(ROW + "scope generation"),
    "governance.PolicyVersion": Table(ROW + "number based_on rules author_id activated_at"),
    "governance.PortalLink": Table(
        ROW + "subject trace_id redeemed_at expires_at", credentials="digest", person="subject_id"
    ),
    "governance.Purpose": Table(
        ROW + "basis retention_days is_default notice_number", setup="slug name notice"
    ),
    "governance.Review": Table(
        ROW + "kind target_id item_id owner status proposer_ids approver_ids noticed_at "
        "decided_by decided_at self_approved",
        digests="digest",
        records="reason",
        person="owner_id",
    ),
    "governance.Staff": Table(
        ROW + "roles team_ids subject user former_subject_ids wants_notices removed_at left_groups",
        setup="identity",
    ),
    "governance.Subject": Table(
        ROW + "restricted_by erased_at afresh_since merged_ids indexed",
        content="external_id choices",
        digests="lookup normal_lookup",
        person="id",
    ),
    "governance.Team": Table(ROW, setup="slug name"),
    "governance.TeamMember": Table(ROW + "team subject", person="subject_id"),
    "governance.Tenant": Table(
        "id is_demo self_approval needs_second_factor keys_need_approval created_at", setup="slug name"
    ),
    "governance.User": Table(
        "id last_login vouched_for", setup="email name", credentials="password session_salt"
    ),
}
