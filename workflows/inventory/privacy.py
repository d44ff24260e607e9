from workflows.inventory.table import ROW, Table

TABLES = {
    "workflows.DeskSettings": Table(
        ROW + "regime calendar time_zone grace_hours erasure_waits_for_staff second_officer backup_days "
        "download_days record_months",
        setup="contact complaint_route transfers",
    ),
    "workflows.PrivacyRequest": Table(
        ROW + "type status channel filed_by_id subject_id purposes regime calendar received_on "
        "acknowledged_on identity_confirmed_on clarification_asked_on paused_days extended_on due_on "
        "remind_at approver_ids runs_at lifts_at lifted_at nothing_held ground closed_at awaits_match "
        "searched proof_asked_on proof_received_on",
        digests="lookup given_lookup",
        records="stranger reference",
    ),
    "workflows.Candidate": Table(ROW + "request subject reasons decision", person="subject_id"),
    "workflows.RequestStep": Table(ROW + "request kind actor_type actor_id", records="words"),
    "workflows.Statement": Table(ROW + "subject step", content="words", person="subject_id"),
    "workflows.Package": Table(
        ROW + "subject request kind generation mentions special size expires_at",
        content="outside",
        person="subject_id",
    ),
    "workflows.PackagePart": Table(ROW + "package subject number", content="data", person="subject_id"),
    "workflows.MentionSearch": Table(
        ROW + "subject request in_global last_time last_id searched total finished_at",
        content="names",
        person="subject_id",
    ),
    "workflows.Mention": Table(
        ROW + "subject request owner_id version_id decision hidden", person="subject_id"
    ),
}
