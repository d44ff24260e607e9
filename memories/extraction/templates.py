"""What a caller wants on every memory that comes of a conversation: tags, metadata, a value and times."""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from governance.errors import Invalid
from memories import screening
from memories.admission.drafts import Draft

_TIMES = "observed_at", "expires_at"


def packed(template: Draft) -> dict[str, Any]:
    """Check it now, while there is a caller to tell. Admission judges it again with each memory."""
    template.changed(text="-").check()
    content = template.content
    fields = {"tags": list(content.tags), "metadata": content.metadata, "value": content.value}
    if screening.redact_secrets(fields) != fields:
        raise Invalid("metadata", _("It holds a secret, and a secret is never remembered."), code="secret")
    return fields | {name: time.isoformat() for name in _TIMES if (time := getattr(template, name))}


def changes(stored: dict[str, Any] | None) -> dict[str, Any]:
    if stored is None:
        return {}
    times = {name: datetime.fromisoformat(stored[name]) for name in _TIMES if name in stored}
    return stored | times | {"tags": tuple(stored["tags"])}
