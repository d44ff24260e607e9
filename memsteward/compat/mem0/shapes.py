"""A memory as Mem0 has it. Its agent, app and run ids are tags here, such as `run_id:42`."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, time
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from governance.errors import Invalid
from governance.vocabulary import Scope
from memories.content import MAX_TAG
from memories.versions.snapshots import Snapshot
from memsteward.api.memories.shapes import optional
from memsteward.web.strict import Boolean, String

TAGGED_IDS = ("agent_id", "app_id", "run_id")
IDS = ("user_id", *TAGGED_IDS)
MAX_ID = MAX_TAG - len("agent_id:")
FIELDS = (
    *IDS,
    *("id", "memory", "session_id", "metadata", "categories", "created_at", "updated_at", "expiration_date"),
    *("scope", "score", "observed_at", "outdated_by"),
)


def present(memory: Snapshot, user_id: str | None) -> dict[str, Any]:
    content = memory.content
    tags = [tag.partition(":") for tag in content.tags] if content else []
    ids = {name: value for name, _colon, value in tags if name in TAGGED_IDS}
    return {
        "id": str(memory.id),
        "memory": content.text if content else None,
        "user_id": user_id if memory.scope == Scope.USER else None,
        **dict.fromkeys(TAGGED_IDS),
        **ids,
        "session_id": ids.get("run_id"),
        "metadata": content.metadata if content else {},
        "categories": [memory.kind, *("".join(tag) for tag in tags if tag[0] not in TAGGED_IDS)],
        "created_at": memory.created_at,
        "updated_at": memory.updated_at,
        "expiration_date": memory.expires_at.astimezone(UTC).date(),
        "scope": memory.scope,
        "observed_at": memory.observed_at,
    }


def trimmed(memory: dict[str, Any], fields: list[str] | None) -> dict[str, Any]:
    return {name: value for name, value in memory.items() if not fields or name in {"id", *fields}}


def moment(field: str, value: Any) -> datetime:
    """Read Unix seconds, or an ISO 8601 date or time. Without a zone it is in UTC, as at Mem0."""
    try:
        if type(value) in {int, float}:
            return datetime.fromtimestamp(value, UTC)
        read = datetime.fromisoformat(value)
        return read.astimezone(UTC) if read.tzinfo else read.replace(tzinfo=UTC)
    except (ValueError, TypeError, OverflowError, OSError):
        raise Invalid(field, _("Use an ISO 8601 date or time, or Unix seconds.")) from None


def last_moment(field: str, value: Any) -> datetime:
    """A date alone lasts to the end of its day."""
    try:
        return datetime.combine(date.fromisoformat(value), time.max, UTC)
    except (ValueError, TypeError):
        return moment(field, value)


def changes_in(body: Mapping[str, Any]) -> dict[str, Any]:
    """Turn the fields that were sent into those of a `Draft`."""
    changes = {name: body[name] for name in ("text", "metadata") if body.get(name) is not None}
    if body.get("timestamp") is not None:
        changes["observed_at"] = moment("timestamp", body["timestamp"])
    if "expiration_date" in body:
        expiry = body["expiration_date"]
        changes["expires_at"] = None if expiry is None else last_moment("expiration_date", expiry)
    return changes


class Only(serializers.Field[Any, Any, Any, Any]):
    """An option of Mem0's that is accepted only where it asks for what we do anyway."""

    def __init__(self, *accepted: Any) -> None:
        super().__init__(**optional())
        self.accepted = accepted

    def to_internal_value(self, data: Any) -> Any:
        if data not in self.accepted:
            raise serializers.ValidationError(_("Memsteward does not support this."), "unsupported")
        return data


def entity_id() -> String:
    return String(**optional(max_length=MAX_ID))


def flag() -> Boolean:
    return Boolean(**optional())


def caller() -> String:
    """Mem0's plugins name themselves as the `source`, for its statistics. It has no bearing on a memory."""
    return String(**optional(allow_blank=True))
