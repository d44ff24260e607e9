from workflows.inventory.table import ROW, Table

TABLES = {
    "workflows.Connection": Table(
        ROW + "kind checked_at problem test_failed proven_at limits revision",
        setup="name",
        records="settings",
    ),
    "workflows.Copy": Table(ROW + "errand subject_id", content="item", person="subject_id"),
    "workflows.Errand": Table(
        ROW + "request connection kind result found attempts problem settled_at confirmed_by_id"
        " ids_asked newer doubtful decision decided_at limits",
        setup="name",
        records="note",
    ),
    "workflows.Flag": Table(ROW + "run reasons types", records="reference"),
    "workflows.Pass": Table(
        ROW + "connection aim stale_days purpose counts attempts problem stopped finished_at",
        records="cursor",
    ),
    "workflows.Sighting": Table(ROW + "run", digests="digest"),
}
