from workflows.inventory.table import ROW, Table

TABLES = {
    "governance.AccessGrant": Table(
        ROW + "staff subject_id purpose case_id minutes expires_at special decided_by decided_at ended_at",
        records="reason",
    ),
    "governance.SecondApproval": Table(
        ROW + "kind target_id additions status asked_by decided_by decided_at"
    ),
}
