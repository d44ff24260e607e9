"""Memsteward's own portability export."""

from gettext import gettext as _
from typing import Any

from workflows.exchange.imports.files.options import Options
from workflows.exchange.imports.files.rows import Unreadable

NAME, VERSION = "memsteward.portability", 1
_KEPT = "subject text kind key value purpose standing tags metadata observed_at expires_at paused"


def marks_of(wrapper: dict[str, Any]) -> dict[str, Any]:
    """Return what tells the items of this wrapper from those of any other JSON."""
    if wrapper.get("format") != NAME:
        return {}
    if wrapper.get("version") not in (VERSION, str(VERSION)):
        raise Unreadable("unknown_format", _("This export comes from a newer Memsteward. Upgrade first."))
    return {"format": NAME}


def recognises(item: dict[str, Any]) -> bool:
    return item.get("format") == NAME


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    """The source type does not carry over, nor do consents: anyone can write them into a file."""
    source = item.get("source")
    cells = {name: item.get(name) for name in _KEPT.split()}
    return [cells | {"source_ref": source.get("ref") if isinstance(source, dict) else None}]
