from workflows.inventory.table import ROW, Table

TABLES = {
    "workflows.Feedback": Table(
        ROW + "subject memory agent_id rating", content="reason", person="subject_id"
    ),
}
