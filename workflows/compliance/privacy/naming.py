"""Recognising a person's names in other people's words."""

import re
from collections.abc import Iterable, Iterator

from governance.people.folding import fold
from governance.people.identifiers import normal_form
from governance.people.match_keys import PHONE_DIGITS, addresses_in, untagged
from governance.vocabulary import AliasType
from memories.content import Content

MIN_LETTERS = 3  # anything shorter would match most memories; two characters are a whole name in Chinese

_BETWEEN = re.compile(r"[\s._-]+")
_MAYBE_BETWEEN = r"[\s._-]*"
_UNSPACED = re.compile("[\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_NAME_KEY = re.compile(r"(?:^|[._ -])(?:(?:first|last|full|preferred|display|nick|user)[._ -]?)name$|^name$")
_INTRODUCTION = re.compile(
    r"(?i:^(?:(?:my|their|his|her|the user's|user's) )?(?:full )?name is|\bcall me|\bgoes by|\bto be called) "
    r"(?P<name>[^\W\d_][\w'’-]*(?: [A-ZÀ-Þ][\w'’-]*){0,3})"
)


def matcher(names: Iterable[str]) -> re.Pattern[str] | None:
    """Match folded text. "lena.sample" also finds "Lena Sample", but "ann" does not find "planning"."""
    patterns = []
    for name in sorted({fold(name) for name in names}):
        words = [word for word in _BETWEEN.split(name) if word]
        if phone := normal_form(AliasType.PHONE, name):
            patterns.append(r"[ ()./-]{0,3}".join(phone[-PHONE_DIGITS:]) + r"(?!\d)")
        elif _UNSPACED.search(name) and len(name) > 1:
            patterns.append(_MAYBE_BETWEEN.join(map(re.escape, "".join(words))))
        elif len("".join(words)) >= MIN_LETTERS:
            pattern = _MAYBE_BETWEEN.join(map(re.escape, words))
            patterns.append(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])")
    return re.compile("|".join(patterns)) if patterns else None


def names_in_id(external_id: str) -> list[str]:
    """An address such as lena.sample@example.com holds a name; info@example.com does not."""
    addresses = sorted(map(untagged, addresses_in(external_id.lower())))
    mailboxes = (each.partition("@")[0] for each in addresses)
    return list(dict.fromkeys([external_id, *addresses, *filter(_BETWEEN.search, mailboxes)]))


def names_in_memories(contents: Iterable[Content]) -> Iterator[str]:
    for content in contents:
        if content.key and isinstance(content.value, str) and _NAME_KEY.search(content.key.lower()):
            yield content.value
        if introduction := _INTRODUCTION.search(content.text):
            yield introduction["name"]
