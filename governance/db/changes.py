"""Saving only what differs, so that an event can name it and an unchanged row leaves none."""

from typing import Any

from django.db.models import Model


def assign(row: Model, **values: Any) -> list[str]:
    """Save the values, and return the names of those that changed."""
    changed = [name for name, value in values.items() if getattr(row, name) != value]
    for name in changed:
        setattr(row, name, values[name])
    if changed:
        row.save(update_fields=changed)
    return changed
