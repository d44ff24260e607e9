from workflows.inventory.table import ROW, Table

TABLES = {
    "workflows.MatchKey": Table(ROW + "subject version", digests="digest", person="subject_id"),
    "workflows.Refiling": Table(ROW + "subject_id subject_segment counts last_time last_id finished_at"),
}
