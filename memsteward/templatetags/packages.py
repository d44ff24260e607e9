import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import capfirst

from memsteward.portal.cards import ORIGINS
from workflows.privacy.packages.sections import Encoder

register = template.Library()

_EMPTY: tuple[object, ...] = (None, "", [], {})


@register.filter
def readable_fields(entry: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Name and spell out what a stored row says. Ids tell a reader nothing, so they stay in the JSON."""
    for name, value in entry.items():
        if value not in _EMPTY and name != "id" and not name.endswith("_id"):
            yield capfirst(name.removesuffix("_at").replace("_", " ")), _spelled(value)


@register.filter
def origin(source: str) -> str:
    """Name a source as the portal does, in words addressed to the person."""
    return str(ORIGINS[source])


def _spelled(value: Any) -> str:
    if isinstance(value, datetime):
        return date_format(timezone.localtime(value), "j F Y, H:i")
    if isinstance(value, dict):
        return "\n".join(f"{name}: {_flat(part)}" for name, part in value.items() if part not in _EMPTY)
    return _flat(value)


def _flat(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, cls=Encoder, ensure_ascii=False)
