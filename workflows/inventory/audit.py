from workflows.inventory.table import Table

TABLES = {
    "audit.Appearance": Table("id tenant_id memory_id timestamp action subject_id event given"),
    "audit.Event": Table(
        "id schema_version event_id timestamp correlation_id tenant_id actor_type actor_id actor_role "
        "agent_id subject_id action resource_type resource_id tool_name model input_reference "
        "policy_decision policy_version approval_id result details"
    ),
    "audit.Leaf": Table("tenant_id log index event_id hash stamp"),
    "audit.Log": Table("tenant_id number origin started_at"),
    "audit.Node": Table("tenant_id log level number hash"),
    "audit.PendingEvent": Table("id tenant_id"),
    "audit.Seal": Table("tenant_id log size checkpoint signed_at"),
    "vault.LogHead": Table("origin tenant_id number cause checkpoint"),
}
