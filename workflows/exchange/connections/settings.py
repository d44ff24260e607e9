"""Checks what an admin has entered for a connection."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from governance.errors import Invalid
from workflows.models.stores import Kind, Setting, Settings

MAX_SETTING = 10_000


def cleaned(kind: Kind, given: Mapping[str, str], before: Settings | None = None) -> dict[str, str]:
    """Return every setting of the kind. An empty secret keeps the stored one, but never for a new address."""
    names = [each.name for each in kind.settings]
    if not set(given) <= set(names):
        raise Invalid("settings", _("The settings of this kind are: %s.") % ", ".join(names))
    before = before or {}
    values = {
        each.name: given.get(each.name, before.get(each.name, "")).strip() or each.default
        for each in kind.settings
        if not each.secret
    }
    moved = any(values[each.name] != before.get(each.name, "") for each in kind.settings if each.is_address)
    for each in (each for each in kind.settings if each.secret):
        values[each.name] = given.get(each.name) or ("" if moved else before.get(each.name, ""))
    for each in kind.settings:
        # What is unchanged is not checked again, so a store that is down can still be renamed.
        if values[each.name] != before.get(each.name):
            _check(each, values[each.name], moved=moved and bool(before))
    return values


def _check(setting: Setting, value: str, *, moved: bool) -> None:
    field = f"settings.{setting.name}"
    if not value and setting.required:
        again = _("Enter it again, since the address has changed.")
        raise Invalid(field, again if moved and setting.secret else _("This is needed."), code="required")
    if len(value) > MAX_SETTING or "\0" in value:
        raise Invalid(field, _("Use up to %d characters of plain text.") % MAX_SETTING)
    if setting.choices and value not in setting.choices:
        raise Invalid(field, _("Choose among: %s.") % ", ".join(setting.choices))
    try:
        if value and setting.check:
            setting.check(value)
    except Invalid as refusal:
        raise Invalid(field, refusal.message, code=refusal.code) from None
