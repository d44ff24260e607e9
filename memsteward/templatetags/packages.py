import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from memories.screening.opaque import without_files
from memsteward.portal.cards import ORIGINS
from workflows.compliance.privacy.packages import checkpoints
from workflows.compliance.privacy.packages.sections import Encoder
from workflows.models.sessions import Turn

register = template.Library()

_EMPTY: tuple[object, ...] = (None, "", [], {})


@register.filter
def readable_fields(entry: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Name and spell out what a stored row says. Ids tell a reader nothing, so they stay in the JSON."""
    for name, value in entry.items():
        if value not in _EMPTY and name != "id" and not name.endswith("_id"):
            yield capfirst(name.removesuffix("_at").replace("_", " ")), spelled(value)


@register.filter
def origin(source: str) -> str:
    """Name a source as the portal does, in words addressed to the person."""
    return str(ORIGINS[source])


@register.filter
def speaker(role: str, agent: str | None) -> str:
    names = {"user": _("You"), "assistant": agent or _("The assistant"), "tool": _("A tool")}
    return names.get(role) or _("Instructions to the assistant")


@register.filter
def said(turn: Turn) -> str:
    """A framework may hand in a message as an item of its own, which then holds the words."""
    texts = [each.text for each in checkpoints.messages_in(turn.item) if each.text]
    return (
        turn.whole or turn.content or "\n".join(texts) or spelled(without_files(turn.item)) or turn.ref or ""
    )


@register.filter
def spelled(value: Any) -> str:
    if isinstance(value, datetime):
        return date_format(timezone.localtime(value), _("j F Y, H:i"))
    if isinstance(value, dict):
        return "\n".join(f"{name}: {_flat(part)}" for name, part in value.items() if part not in _EMPTY)
    return "" if value is None else _flat(value)


def _flat(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, cls=Encoder, ensure_ascii=False)
