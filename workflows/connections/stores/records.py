"""Finds the person, the text and the time in a store's own record, by the field names that an admin gave."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.errors import Invalid
from workflows.connections.stores.protocol import Item, Setting, Settings

PERSON = "{subject}"
_MILLISECONDS_FROM = 10**11


def _check_path(path: str) -> None:
    if not all(path.split(".")):
        raise Invalid("field", _("Name a field, with a dot between levels, such as metadata.user_id."))


SUBJECT_FIELD = Setting(
    "subject_field",
    gettext_lazy("Field with the person’s id"),
    gettext_lazy("The id that your agents use here. A dot goes into JSON, as in metadata.user_id."),
    "user_id",
    check=_check_path,
)
TEXT_FIELD = Setting("text_field", gettext_lazy("Field with the text"), default="text", check=_check_path)
TIME_FIELD = Setting(
    "time_field",
    gettext_lazy("Field with the time, if any"),
    gettext_lazy("When the item last changed. Without it, nothing counts as stale."),
    required=False,
    check=_check_path,
)


def item_from(item_id: object, record: Mapping[str, Any], settings: Settings) -> Item:
    times = (moment(value_at(record, path)) for path in settings.get("time_field", "").split(","))
    return Item(
        id=str(item_id),
        subject=person(value_at(record, settings.get("subject_field", ""))),
        text=text(value_at(record, settings["text_field"])),
        changed_at=next(filter(None, times), None),
        details=dict(record),
    )


def value_at(record: Any, path: str) -> Any:
    for step in path.strip().split("."):
        record = record.get(step) if isinstance(record, Mapping) else None
    return record


def person(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # Pinecone keeps every number as a float
    return str(value) if isinstance(value, str | int) and value != "" else None


def text(value: Any) -> str:
    if value is None:
        return ""
    words = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return words.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair


def moment(value: Any) -> datetime | None:
    """Read ISO 8601, where no zone means UTC, or seconds or milliseconds since 1970."""
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000 if value > _MILLISECONDS_FROM else value, UTC)
        parsed = datetime.fromisoformat(value)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (OSError, OverflowError, TypeError, ValueError):
        return None


def spellings(subject: str) -> list[str | int]:
    """A store that was given the id 42 as a number does not find it as text."""
    return [subject, int(subject)] if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", subject) else [subject]
