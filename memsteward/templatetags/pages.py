"""Filters and tags that every template has."""

import json
import re
import unicodedata
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from functools import cache
from typing import Any

from django import template
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.template.defaulttags import CsrfTokenNode
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from lucide.templatetags.lucide import lucide

from governance.auth import mcp_clients
from governance.languages import mid_sentence
from memsteward.web.pages import ACTOR_FIELD

register = template.Library()
register.filter(mid_sentence)

# Letters and marks that draw nothing, which their category does not give away.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0e\uffa0\U000e0100-\U000e01ef]"
)
_ALIKE = 0.75
_WORDS = re.compile(r"\w+|\s+|.")


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Add the id of the page's actor to Django's own tag. Every form needs this tag, so none omits the id."""
    token = CsrfTokenNode().render(context)
    if actor := getattr(context.get("request"), "actor", None):
        return format_html('{}<input type="hidden" name="{}" value="{}">', token, ACTOR_FIELD, actor.id)
    return token


@register.filter
def revealed(text: str) -> SafeString:
    """Escape the text, and spell out the characters that hide or reorder it."""
    text = str(text)
    if text.isascii() and text.isprintable():
        return escape(text)
    return mark_safe("".join(map(_reveal, text)))


def _reveal(character: str) -> str:
    hidden = unicodedata.category(character) in {"Cc", "Cf", "Co", "Zl", "Zp"} or _BLANKS.match(character)
    if not hidden or character in "\n\t":
        return escape(character)
    name = unicodedata.name(character, "")
    return format_html('<span class="unseen" title="{}">U+{}</span>', name, f"{ord(character):04X}")


@register.filter
def difference_from(after: str, before: str | None) -> SafeString:
    old, new = _WORDS.findall(before or ""), _WORDS.findall(after)
    # Spaces match everywhere, and would cut one changed phrase into many small edits.
    matcher = SequenceMatcher(str.isspace, old, new)
    parts = []
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        gone, come = revealed("".join(old[old_start:old_end])), revealed("".join(new[new_start:new_end]))
        if operation == "equal":
            parts.append(come)
        else:
            parts += [
                format_html("<{0}>{1}</{0}>", tag, text)
                for tag, text in (("del", gone), ("ins", come))
                if text
            ]
    return mark_safe("".join(parts))


@register.filter
def against(text: str, other: str) -> SafeString:
    """Mark the few words in which two near-identical texts differ, since those are easily missed."""
    ours, theirs = _WORDS.findall(text), _WORDS.findall(other)
    matcher = SequenceMatcher(None, [each.casefold() for each in theirs], [each.casefold() for each in ours])
    if matcher.ratio() < _ALIKE:
        return revealed(text)
    parts = (
        (operation, "".join(ours[start:end])) for operation, _start, _end, start, end in matcher.get_opcodes()
    )
    return mark_safe(
        "".join(
            format_html("<mark>{}</mark>", revealed(part))
            if operation != "equal" and part.strip()
            else revealed(part)
            for operation, part in parts
        )
    )


@register.simple_tag
def icon(name: str, size: int) -> SafeString:
    return _drawn(name, size)


@cache
def _drawn(name: str, size: int) -> SafeString:
    return SafeString(lucide(name, size=size, aria_hidden="true"))


@register.filter
def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


@register.filter
def day(moment: datetime) -> SafeString:
    local = timezone.localtime(moment)
    return _time(
        moment, date_format(local, _("j F") if local.year == timezone.localdate().year else _("j F Y"))
    )


@register.filter
def ago(moment: datetime) -> SafeString:
    age = timezone.now() - moment
    if timedelta() <= age < timedelta(minutes=1):
        return _time(moment, _("just now"))
    return _time(moment, naturaltime(moment) if abs(age) < timedelta(days=1) else _days(moment))


def _days(moment: datetime) -> str:
    days = (timezone.localdate() - timezone.localdate(moment)).days
    if days == 1:
        return _("yesterday")
    return _("%d days ago") % days if 1 < days < 7 else date_format(timezone.localtime(moment), _("j M Y"))


@register.filter
def exactly(moment: datetime) -> SafeString:
    return _time(moment, date_format(timezone.localtime(moment), _("j M Y, H:i")))


def _time(moment: datetime, words: str) -> SafeString:
    exact = date_format(timezone.localtime(moment), _("j F Y, H:i:s T"))
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)


@register.filter
def brief(number: int) -> str:
    """For an axis, which has room for four characters."""
    size, unit = next(((size, unit) for size, unit in ((10**6, "M"), (1000, "k")) if number >= size), (1, ""))
    return f"{number / size:g}{unit}"


@register.filter
def percent(share: float) -> int:
    return round(share * 100)


@register.filter
def at(mapping: Any, key: Any) -> Any:
    return mapping.get(key)


@register.filter
def destination(redirect_uri: str) -> str:
    return mcp_clients.destination(redirect_uri)
