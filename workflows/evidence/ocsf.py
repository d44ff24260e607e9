"""Events as OCSF 1.8 API Activity (class 6003), with ids only."""

from datetime import UTC, datetime, timedelta
from typing import Any

from audit.models import Event
from audit.vocabulary import Action, ActorType, Decision

VERSION = "1.8.0"
_CLASS, _CATEGORY = 6003, 6
_CREATE, _READ, _UPDATE, _DELETE, _OTHER = (
    (1, "Create"),
    (2, "Read"),
    (3, "Update"),
    (4, "Delete"),
    (99, "Other"),
)
# By the last word of an action. Any other word changes something that exists.
_VERBS = {
    _CREATE: "created added drafted invited requested received placed made found appended opened",
    _READ: "read used looked searched exported downloaded previewed sent",
    _DELETE: "deleted removed purged expired erased dropped cleared popped revoked",
    _OTHER: "denied unchanged in failed restarted asked",
}
_ACTIVITIES = {verb: activity for activity, verbs in _VERBS.items() for verb in verbs.split()}
_EXCEPTIONS: dict[str, tuple[int, str]] = {
    Action.MEMORY_REJECTED_POLICY: _CREATE,
    Action.MEMORY_REJECTED_SENSITIVE: _CREATE,
    Action.PORTAL_OPENED: _READ,
    Action.PACK_MADE: _READ,
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def as_ocsf(event: Event) -> dict[str, Any]:
    verb = event.action.replace("_", ".").rpartition(".")[2]
    activity_id, activity = _EXCEPTIONS.get(event.action) or _ACTIVITIES.get(verb, _UPDATE)
    severity_id, severity = _severity(event)
    status_id, status = (2, "Failure") if event.policy_decision == Decision.DENY else (1, "Success")
    record = event.as_record()
    unmapped = (
        "policy_decision",
        "policy_version",
        "approval_id",
        "tool_name",
        "model",
        "input_reference",
        "details",
    )
    return {
        "category_uid": _CATEGORY,
        "category_name": "Application Activity",
        "class_uid": _CLASS,
        "class_name": "API Activity",
        "activity_id": activity_id,
        "activity_name": activity,
        "type_uid": _CLASS * 100 + activity_id,
        "time": (event.timestamp - _EPOCH) // timedelta(milliseconds=1),
        "severity_id": severity_id,
        "severity": severity,
        "status_id": status_id,
        "status": status,
        "status_code": event.result,
        "metadata": {
            "version": VERSION,
            "uid": record["event_id"],
            "correlation_uid": event.correlation_id,
            "tenant_uid": record["tenant_id"],
            "original_time": record["timestamp"],
            "product": {"name": "Memsteward", "vendor_name": "Memsteward"},
        },
        "actor": _actor(event),
        "api": {"operation": event.action},
        # The class requires a source, and the log keeps no network addresses.
        "src_endpoint": {"name": event.actor_type, "uid": record["actor_id"] or event.actor_type},
        "resources": [
            {"type": kind, "uid": uid}
            for kind, uid in {
                event.resource_type: record["resource_id"],
                "subject": record["subject_id"],
            }.items()
            if uid
        ],
        "unmapped": {name: record[name] for name in unmapped if record[name]},
    }


def _severity(event: Event) -> tuple[int, str]:
    if event.action in {Action.VERIFICATION_FAILED, Action.LOG_RESTARTED}:
        return 4, "High"
    return (2, "Low") if event.policy_decision == Decision.DENY else (1, "Informational")


def _actor(event: Event) -> dict[str, Any]:
    if event.actor_id is None:
        return {"app_name": "Memsteward"}
    if event.actor_type == ActorType.AGENT:
        return {"app_uid": str(event.actor_id)}
    groups = [{"name": role} for role in (event.actor_role or event.actor_type).split(",")]
    return {"user": {"uid": str(event.actor_id), "groups": groups}}
