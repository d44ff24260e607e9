from workflows.inventory.table import Table

TABLES = {
    "vault.JournalEntry": Table("position id tenant_id kind target_id facts created_at"),
    "vault.Key": Table("id tenant_id created_at destroyed_at", credentials="wrapped"),
}
