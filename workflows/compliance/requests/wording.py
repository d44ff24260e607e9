"""The free text of a request."""

from django.utils.translation import gettext as _

from governance.errors import Invalid

MAX_WORDS = 4000


def clean(field: str, words: str, *, required: bool = False, limit: int = MAX_WORDS) -> str:
    words = words.replace("\r\n", "\n").strip()
    if required and not words:
        raise Invalid(field, _("This cannot be left empty."))
    if len(words) > limit:
        raise Invalid(field, _("Use up to %d characters.") % limit)
    return words
