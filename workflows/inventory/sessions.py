from workflows.inventory.table import ROW, Table

TABLES = {
    "workflows.Session": Table(
        ROW + "subject agent_id purpose is_clean last_position turn_count size active_at kept_until ended_at "
        "extraction_id summary_through summarised_at summary_model",
        content="name summary",
        digests="name_digest",
        person="subject_id",
    ),
    "workflows.SessionValue": Table(
        ROW + "subject session removed_at redacted updated_at",
        content="name value",
        digests="name_digest",
        person="subject_id",
    ),
    "workflows.Turn": Table(
        ROW + "subject session removed_at position role approval_id said_at size trimmed redacted",
        content="content whole item tool ref citations",
        person="subject_id",
    ),
}
