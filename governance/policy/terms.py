"""An organisation's own terms: words, or patterns between slashes. RE2 runs those, and it cannot hang."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import re2
from django.utils.translation import gettext as _

from governance.errors import Invalid

MAX_TERMS, MAX_PATTERNS, MAX_LENGTH = 1000, 100, 200
_MAX_PROGRAM = 2000  # RE2's instructions; matching takes at most this many steps for each character


def is_pattern(term: str) -> bool:
    return len(term) > 1 and term.startswith("/") and term.endswith("/")


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    options = re2.Options()
    options.case_sensitive, options.log_errors, options.never_capture = False, False, True
    options.max_mem = 1 << 20
    return re2.compile(pattern[1:-1], options)


def check(field: str, terms: Sequence[str]) -> None:
    if len(terms) > MAX_TERMS or sum(map(is_pattern, terms)) > MAX_PATTERNS:
        message = _("Use up to %(terms)d terms, %(patterns)d of them patterns.")
        raise Invalid(field, message % {"terms": MAX_TERMS, "patterns": MAX_PATTERNS})
    for number, term in enumerate(terms, 1):
        if fault := _fault_of(term):
            raise Invalid(field, _("Term %(number)d: %(fault)s") % {"number": number, "fault": fault})


def _fault_of(term: str) -> str | None:
    if len(term) > MAX_LENGTH or len(term.splitlines()) > 1:
        return _("use one line of up to %d characters.") % MAX_LENGTH
    if not is_pattern(term):
        return None if any(map(str.isalnum, term)) else _("it needs a letter or a digit.")
    try:
        pattern = compiled(term)
    except re2.error as error:
        return _("RE2 cannot read the pattern (%s).") % str(error.args[0], errors="replace")
    if pattern.programsize > _MAX_PROGRAM:
        return _("the pattern is too large. Use smaller counts, or split it.")
    return _("the pattern matches even an empty text.") if pattern.search("") else None
