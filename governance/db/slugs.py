"""Checks on the slugs and names that admins give to things."""

import hashlib
import re
import unicodedata
from collections.abc import Collection
from itertools import count

from django.db.models import Model
from django.utils.text import slugify
from django.utils.translation import gettext as _

from governance.db.locks import lock_setup
from governance.errors import Invalid

MAX_NAME = 100
_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")
# Unprintable to Python, but part of ordinary Persian, Sinhala, Mongolian and Hebrew, and of emoji.
_JOINERS_AND_MARKS = re.compile("[\u061c\u180e\u200b-\u200f]")


def check_slug(slug: str, field: str = "slug") -> str:
    if not _SLUG.fullmatch(slug):
        message = _("Use up to 50 of the letters A to Z, digits, hyphens and underscores, with no spaces.")
        raise Invalid(field, message)
    return slug


def slug_from(name: str, taken: Collection[str]) -> str:
    """Make a slug that is not taken. A name with no Latin letters gets a digest."""
    stem = slugify(name)[:50]
    if not re.search("[a-z]", stem) and not (stem and name.isascii()):
        stem = hashlib.sha256(name.encode()).hexdigest()[:8]
    endings = (f"-{number}" if number > 1 else "" for number in count(1))
    return next(slug for end in endings if (slug := stem[: 50 - len(end)] + end) not in taken)


def new_slug(name: str, model: type[Model], also_taken: Collection[str] = ()) -> str:
    """Return the slug for something that a form knows only by name. Only the same name is refused."""
    lock_setup()
    names = dict(model._default_manager.values_list("slug", "name"))
    if _comparable(name) in map(_comparable, names.values()):
        message = _("Another %s has this name already.") % model._meta.verbose_name
        raise Invalid("name", message, code="taken")
    return slug_from(name, {*names, *also_taken})


def is_printable(name: str) -> bool:
    return _JOINERS_AND_MARKS.sub("", name).isprintable()


def name_for(slug: str, name: str) -> str:
    """Return the name, or one made from the slug."""
    name = " ".join(name.split())
    if len(name) > MAX_NAME or not is_printable(name) or (name and not _comparable(name)):
        raise Invalid("name", _("Use up to %d printable characters.") % MAX_NAME)
    return name or re.sub(r"[-_]+", " ", slug).capitalize()


def _comparable(name: str) -> str:
    """Leave out what a reader cannot tell apart, or takes for the same: case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", _JOINERS_AND_MARKS.sub("", name)).casefold().split())
