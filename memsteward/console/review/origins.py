"""Tells an approver where a proposal's words came from, once staff have edited them."""

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from governance.vocabulary import Scope, Source
from memories.models import Version
from memories.versions.provenance import Origin
from memsteward.console.core.names import Names
from memsteward.templatetags.pages import revealed


def origin_in_words(origin: Origin, item: Version, names: Names) -> SafeString:
    author = names.actor(origin.author_type, origin.author_id)
    if origin.worked_for_id not in {None, origin.author_id} and item.memory.scope != Scope.GLOBAL:
        author = format_html(
            _("{author}, while working for {person}"),
            author=author,
            person=names.person(origin.worked_for_id),
        )
    words = format_html("{} · {}", author, Source(origin.source).label)
    return format_html("{} · {}", words, revealed(origin.source_ref)) if origin.source_ref else words
