from workflows.inventory.table import ROW, Table

TABLES = {
    "workflows.Erasure": Table(
        ROW + "request subject_id step table counts remaining erased_ids trimmed_ids hold_ids "
        "key_destroyed_at merged_ids undecided_ids decide_by",
        setup="receipt",
    ),
    "workflows.Viewing": Table(ROW + "request staff_id version_ids"),
    "workflows.Ruling": Table(
        ROW + "request memory_id choice ground replacement_id decided_by_id", records="reason"
    ),
}
