"""Checks on the slugs and names that admins give to things."""

import hashlib
import re

from django.utils.text import slugify
from django.utils.translation import gettext as _

from governance.errors import Invalid

MAX_NAME = 100
_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")


def check_slug(slug: str, field: str = "slug") -> str:
    if not _SLUG.fullmatch(slug):
        raise Invalid(field, _("Use up to 50 letters, digits, hyphens and underscores, with no spaces."))
    return slug


def slug_from(name: str) -> str:
    """Make a slug for something that was named in a form. A name with no Latin letters gets a digest."""
    return slugify(name)[:50] or hashlib.sha256(name.encode()).hexdigest()[:8]


def name_for(slug: str, name: str) -> str:
    """Return the name, or one made from the slug."""
    name = " ".join(name.split())
    if len(name) > MAX_NAME or not name.isprintable():
        raise Invalid("name", _("Use up to %d printable characters.") % MAX_NAME)
    return name or re.sub(r"[-_]+", " ", slug).capitalize()
