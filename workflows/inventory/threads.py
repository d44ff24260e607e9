from workflows.inventory.table import ROW, Table

_PART = ROW + "subject thread checkpoint size "

TABLES = {
    "workflows.Thread": Table(
        ROW + "subject agent_id purpose key_id active_at kept_until",
        content="name",
        digests="lookup",
        person="subject_id",
    ),
    "workflows.ThreadCheckpoint": Table(
        _PART + "parent", content="namespace data", digests="namespace_digest", person="subject_id"
    ),
    "workflows.ThreadWrite": Table(
        _PART, content="data", digests="namespace_digest slot_digest", person="subject_id"
    ),
}
