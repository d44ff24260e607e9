"""Finds an organisation's own terms."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from governance.policy import Rules
from governance.policy.terms import compiled, is_pattern
from memories.language.keywords import UNSPACED
from memories.language.sentences import Span, readable
from memories.screening import Family, Finding
from memories.screening.data import strings_in
from memories.screening.folding import Folded, fold

_MOST_MATCHES = 50  # of one term; each search may have to read the rest of the text
_LETTER = f"[^\\W_{UNSPACED}]"


def find(data: Any, rules: Rules) -> Iterator[Finding]:
    """Yield the terms to refuse or hold in a text or in JSON, unless they lie within an allowed one."""
    for text in strings_in(data) if rules.refused_terms or rules.held_terms else ():
        shown = blank(rules.allowed_terms, text)
        for kind, terms in (("refused_term", rules.refused_terms), ("held_term", rules.held_terms)):
            for number, span in _matches(terms, shown):
                yield Finding(Family.OWN_TERM, kind, f"{kind}s:{number}", *span)


def blank(terms: Sequence[str], text: str) -> str:
    """Return the text with spaces in place of the terms, so that positions stay as they are."""
    for _number, (start, end) in list(_matches(terms, text)):
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _matches(terms: Sequence[str], text: str) -> Iterator[tuple[int, Span]]:
    """Yield the number of each term that the text holds, and where."""
    if not terms:
        return
    plain, disguised = _plain(text), fold(text)
    for number, term in enumerate(terms, 1):
        if is_pattern(term):
            spans = [each.span() for each in islice(compiled(term).finditer(readable(text)), _MOST_MATCHES)]
            if not spans and disguised.text != text:
                found = islice(compiled(term).finditer(readable(disguised.text)), _MOST_MATCHES)
                spans = [disguised.span(*each.span()) for each in found if each[0]]
        else:
            spans = [plain.span(*each.span()) for each in _words(term).finditer(plain.text)]
        yield from ((number, (start, end)) for start, end in spans if end > start)


def _plain(text: str) -> Folded:
    """Case goes first, a character for a character: folding takes some capitals for other letters."""
    return fold("".join(each.lower()[0] for each in text).replace("ς", "σ"))


@lru_cache(maxsize=4096)
def _words(term: str) -> re.Pattern[str]:
    """Match whole words, in the scripts that set words apart."""
    plain = _plain(term).text.strip()
    before = f"(?<!{_LETTER})" if re.match(_LETTER, plain) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, plain[-1:]) else ""
    return re.compile(before + r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", plain))) + after)
