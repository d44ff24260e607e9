from workflows.inventory.table import ROW, Table

_TASK = ROW + "owner_id subject "

TABLES = {
    "workflows.Approval": Table(
        _TASK + "run review tool expires_at withdrawn_at used_at call_id",
        content="resource arguments note",
        person="subject_id",
    ),
    "workflows.Run": Table(
        _TASK
        + "agent_id workflow purpose correlation_id status version awaits_approval current_step retries "
        "max_retries redacted updated_at timeout_at timed_out finished_at",
        content="actor resource external_id checkpoint result last_error",
        digests="external_digest",
        person="subject_id",
    ),
    "workflows.Step": Table(
        _TASK + "run position name status attempts finished_at undo",
        content="output error compensation undo_error",
        person="subject_id",
    ),
    "workflows.Superseded": Table(_TASK + "run", content="content", person="subject_id"),
    "workflows.ToolCall": Table(
        _TASK + "run agent_id correlation_id tool approval_id breach status finished_at",
        content="resource arguments output",
        person="subject_id",
    ),
    "workflows.ToolRule": Table(ROW + "agent effect team", setup="tool"),
}
