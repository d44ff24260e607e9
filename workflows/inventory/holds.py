from workflows.inventory.table import ROW, Table

TABLES = {
    "governance.Departure": Table(ROW, digests="lookup own_lookup"),
    "governance.Hold": Table(
        ROW + "subject_id subject_ids memory_ids ground owner_id review_on placed_by_id "
        "released_at released_by_id",
        records="matter reason release_reason",
    ),
}
