"""What sessions and runs do to content before they keep it."""

import json
from typing import Any

from django.utils.translation import gettext as _

from audit.log import TOKEN
from governance.errors import Invalid
from memories import screening

# Each is screened by itself, so their number and not their size is what takes time.
MAX_NODES = 20_000


def size_of(data: Any) -> int:
    return len(json.dumps(data, ensure_ascii=False).encode(errors="replace"))


def screened(field: str, data: Any, limit: int, *, from_model: bool = False) -> Any:
    """Return the JSON value with its secrets replaced. Refusing it would lose a turn, or a checkpoint."""
    _check_size(field, data, limit)
    return screening.redact_secrets(data, from_model=from_model)


def said(field: str, data: Any, limit: int, *, from_model: bool = False) -> Any:
    """Like `screened`, for what someone has said: a secret without a form takes its sentence with it."""
    _check_size(field, data, limit)
    return screening.redact_said_secrets(data, from_model=from_model)


def exact(field: str, data: Any, limit: int) -> Any:
    """Return a JSON value that is of use only as it was given, such as a name. A secret refuses it."""
    if screened(field, data, limit) != data:
        message = _("It holds a secret. Leave that out, or send a reference to it.")
        raise Invalid(field, message, code="secret")
    return data


def code(field: str, name: str) -> str:
    """Return the name of a tool, a workflow or a step, which the audit trail keeps for good."""
    if not TOKEN.fullmatch(name) or screening.find_secrets(name):
        message = _("Use up to 128 letters, digits and _ . : / -, and no secret: it is logged for good.")
        raise Invalid(field, message)
    return name


def _check_size(field: str, data: Any, limit: int) -> None:
    if size_of(data) > limit:
        raise Invalid(field, _("Use up to %d bytes.") % limit, code="too_long")
    if _nodes_in(data) > MAX_NODES:
        raise Invalid(
            field, _("Use up to %d keys and values, or send it as text.") % MAX_NODES, code="too_long"
        )


def _nodes_in(data: Any) -> int:
    if isinstance(data, dict):
        return 1 + len(data) + sum(map(_nodes_in, data.values()))
    return 1 + sum(map(_nodes_in, data)) if isinstance(data, list) else 1
