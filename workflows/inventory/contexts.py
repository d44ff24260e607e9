from workflows.inventory.table import ROW, Table

TABLES = {
    "workflows.ContextTrace": Table(
        ROW + "trace session_id run_id strategy max_tokens tokens included dropped",
        content="sources",
        person="trace__subject_id",
    ),
}
