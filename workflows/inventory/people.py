from workflows.inventory.table import ROW, Table

TABLES = {
    "workflows.MatchKey": Table(ROW + "subject version", digests="digest", person="subject_id"),
}
