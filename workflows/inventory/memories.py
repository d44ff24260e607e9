from workflows.inventory.table import ROW, Table

TABLES = {
    "memories.Block": Table(
        ROW + "owner cause embedding_model part_of",
        content="content embedding",
        digests="fingerprint",
        person="owner_id",
    ),
    "memories.Conflict": Table(
        ROW + "owner older newer kind rule resolution resolved_at merged_number merged_from asked_id advice",
        person="owner_id",
    ),
    "memories.Derivation": Table(ROW + "parent child", person="child__owner_id"),
    "memories.Extraction": Table(
        ROW + "subject key purpose method results finished_at",
        content="turns candidates template",
        person="subject_id",
    ),
    "memories.Memory": Table(
        ROW + "owner scope purpose origin_tenant_id status restrictions head pending last_number expires_at "
        "generation updated_at valid_until asked_at deleted_at purged_at paused_with standing_choice",
        digests="key_digest",
        person="owner_id",
    ),
    "memories.Stage": Table(
        ROW + "memory owner generation version status restrictions sensitivity expires_at", person="owner_id"
    ),
    "memories.Tombstone": Table(
        ROW + "owner", digests="text_digest key_digest fingerprint", person="owner_id"
    ),
    "memories.Trace": Table(
        ROW + "agent_id subject purpose embedding_model correlation_id policy_version left_out",
        content="query held_query answer_id",
        digests="answer_digest",
        person="subject_id",
    ),
    "memories.Use": Table(
        ROW + "trace memory_id version position standing score meaning keywords recency confidence used",
        person="trace__subject_id",
    ),
    "memories.Version": Table(
        ROW + "memory owner number state embedding_model kind standing source confidence derived_from "
        "observed_at reaffirmed_at expires_at expiry_requested author_type author_id author_key_id "
        "worked_for_id served_from served_until confirmed_at kept_from kept_until awaits needed_agreement "
        "labels held_for compared indexed sensitivity policy_version checked_under",
        content="content embedding categories",
        digests="digest text_digest",
        person="owner_id",
    ),
}
