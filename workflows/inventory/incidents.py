from workflows.inventory.table import ROW, Table

TABLES = {
    "workflows.Incident": Table(
        ROW + "agent_id key_id source since until opened_by_id closed_at", records="title source_ref"
    ),
    "workflows.IncidentItem": Table(ROW + "incident memory numbers derived outcome"),
}
