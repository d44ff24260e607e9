from workflows.inventory.table import ROW, Table

TABLES = {
    "workflows.Delivery": Table(ROW + "webhook message status attempts tries queued_at due_at"),
    "workflows.Verification": Table(ROW + "log index checked finished_at finding"),
    "workflows.Webhook": Table(
        ROW + "topics enabled old_secret_until cursor checkpoint_at failures rests_until",
        setup="name url",
        records="secret old_secret",
    ),
}
