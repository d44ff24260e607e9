"""Finds the person, the text and the time in a store's own record, by the field names that an admin gave."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.errors import Invalid
from workflows.models.stores import Item, Setting, Settings

PERSON = "{subject}"
_MILLISECONDS_FROM = 10**11
_CREATED = ",".join(
    within + name
    for within in ("", "payload.", "metadata.")
    for name in ("created_at", "createdAt", "created", "created_on", "inserted_at", "date_created")
)


def _check_path(path: str) -> None:
    if not all(step for each in paths(path) for step in each.split(".")):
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
    gettext_lazy(
        "When the item last changed. Without it, nothing counts as stale, and an officer has to decide "
        "on an erasure that ends late."
    ),
    required=False,
    check=_check_path,
)


def item_from(
    item_id: object, record: Mapping[str, Any], settings: Settings, asked_for: str | None = None
) -> Item:
    """A setting can name several fields, with commas. The first that is filled counts."""
    times = [each for each in _values(record, settings.get("time_field", "")) if moment(each)]
    named = [name for each in _values(record, settings.get("subject_field", "")) for name in people(each)]
    shared = len(set(named)) > 1
    return Item(
        id=str(item_id),
        subject=asked_for
        if asked_for in named
        else None
        if shared and not asked_for
        else next(iter(named), None),
        text=text(value_at(record, settings["text_field"])),
        changed_at=moment(times[0]) if times else None,
        details=dict(record),
        created_at=next(filter(None, map(moment, _values(record, _CREATED))), None),
        has_zone=not any(
            isinstance(each, str) and not datetime.fromisoformat(each).tzinfo for each in times[:1]
        ),
        shared=shared,
    )


def paths(setting: str) -> list[str]:
    return [each.strip() for each in setting.split(",")]


def _values(record: Mapping[str, Any], setting: str) -> list[Any]:
    return [value_at(record, path) for path in paths(setting)]


def scalars(record: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """Yield each field that could hold an id, by its path, down to the second level."""
    for name, value in record.items():
        if isinstance(value, Mapping) and not within:
            yield from scalars(value, f"{name}.")
        elif (found := person(value)) and " " not in found:
            yield within + name, found


def people(value: Any) -> list[str]:
    return [name for each in (value if isinstance(value, list) else [value]) if (name := person(each))]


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
