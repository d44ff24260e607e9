from workflows.inventory.table import ROW, Table

TABLES = {
    "workflows.Import": Table(
        ROW + "status format encoding uploaded_by_id key_id rows dry_run counts next_page started_at "
        "updated_at ended_at",
        uploads="survey mapping",
    ),
    "workflows.ImportPage": Table(ROW + "upload number", uploads="records"),
    "workflows.ImportRefusal": Table(ROW + "upload row outcome code message"),
    "workflows.ImportForecast": Table(ROW + "upload observed_at", digests="slot gist"),
    "workflows.ImportedRow": Table(ROW + "owner", digests="digest", person="owner_id"),
}
