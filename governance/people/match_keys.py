"""Keys that two ids share when they may be one person's. Unlike a normal form, a match key proves nothing.

Stored as keyed digests, they let an index find near matches among ids and texts that are encrypted.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from phonenumbers import normalize_digits_only

from governance.people.folding import fold
from governance.people.identifiers import normal_form
from governance.vocabulary import AliasType

PHONE_DIGITS = 8  # the end of a number, which is the same with and without its country
_MIN_PHONE_DIGITS = 7
_MIN_REFERENCE = 5
_MIN_LETTERS_FOR_SLIPS = 8

# The first stops at Chinese and other scripts that put no space before an address.
_EMAILS = [
    re.compile(
        rf"(?<![{letters}.%+'-])[{letters}.%+'-]{{1,64}}+@(?:[{letters}-]{{1,63}}+\.){{1,8}}[{letters}]{{2,24}}"
    )
    for letters in ("a-z0-9_", r"\w")
]
_DATE = re.compile(
    r"(?<![\d.-])(?:(?:19|20)\d\d([./-])\d\d?\1\d\d?(?:t[\d:.+z-]++)?|\d\d?([./-])\d\d?\2(?:19|20)\d\d)(?![.-]?\d)"
)
_DIGIT_GROUPS = re.compile(r"(?<![a-z\d_])\d++(?:[ ()./\-‐-―]{1,3}+\d++)*+")
_REFERENCE = re.compile(r"(?<![a-z\d_-])[a-z\d_-]{5,40}+(?![a-z\d_-])")
_NUMBERED = re.compile(r"[^\W\d]*0*(?P<number>\d{4,})")


def of_text(text: str) -> set[str]:
    """Return a key for each email address, phone number and customer's or other reference number in it."""
    text = fold(text)
    keys = {f"id:{_mailbox(address)}" for address in addresses_in(text)}
    text = _DATE.sub(" ", text)
    for run in _DIGIT_GROUPS.findall(text):
        # Another number may follow the phone's, so it could end after any group.
        groups = map(normalize_digits_only, re.findall(r"\d+", run))
        ends = accumulate(groups, lambda before, group: (before + group)[-PHONE_DIGITS:], initial="")
        keys |= {f"phone:{each}" for each in ends if len(each) >= _MIN_PHONE_DIGITS}
    references = map(_squeezed, _REFERENCE.findall(text))
    return keys | {f"id:{each}" for each in references if _is_reference(each)}


def of_id(external_id: str) -> set[str]:
    """Return the keys to store for an id or alias."""
    whole, addresses = _squeezed(fold(external_id)), addresses_in(fold(external_id))
    keys = {f"id:{whole}", *in_memories(external_id)}
    keys |= {each for each in of_text(external_id) if each.startswith("phone:")}  # as in "sms:+4420…"
    keys |= {f"name:{_mailbox(address.partition('@')[0])}" for address in addresses}
    if numbered := _NUMBERED.fullmatch(whole):
        keys.add(f"number:{numbered['number']}")
    return keys


def near(external_id: str) -> set[str]:
    """Return the stored keys of the ids that this one may stand for.

    "8841" may be "cust_8841", and "mara.quill" may be "mara.quill@example.com". But "order_8841" is not
    "cust_8841", and the same name at another domain is someone else.
    """
    whole, addresses = _squeezed(fold(external_id)), addresses_in(fold(external_id))
    keys = {f"id:{whole}", f"name:{whole}", *in_memories(external_id)}
    keys |= {f"id:{_mailbox(address.partition('@')[0])}" for address in addresses}
    keys |= {f"id:{each}" for each in _slips(whole)}
    if numbered := _NUMBERED.fullmatch(whole):
        keys.add(f"{'number' if whole.isdecimal() else 'id'}:{numbered['number']}")
    return keys


def in_memories(external_id: str) -> set[str]:
    """Return the keys under which `of_text` would file this id. A plain name has none."""
    if addresses := addresses_in(fold(external_id)):
        return {f"id:{_mailbox(address)}" for address in addresses}
    whole, phone = _squeezed(fold(external_id)), normal_form(AliasType.PHONE, external_id)
    keys = {f"phone:{phone[-PHONE_DIGITS:]}"} if phone else set()
    is_one_word = _REFERENCE.fullmatch(fold(external_id)) is not None
    return keys | {f"id:{whole}"} if is_one_word and _is_reference(whole) else keys


def addresses_in(folded: str) -> set[str]:
    return {each for pattern in _EMAILS for each in pattern.findall(folded)} if "@" in folded else set()


def untagged(address: str) -> str:
    return re.sub(r"(?<=.)\+[^@]*", "", address)


def _mailbox(address: str) -> str:
    return _squeezed(untagged(address))


def _squeezed(folded: str) -> str:
    return "".join(filter(str.isalnum, folded)) or folded


def _is_reference(squeezed: str) -> bool:
    return len(squeezed) >= _MIN_REFERENCE and sum(map(str.isdecimal, squeezed)) >= 4


def _slips(squeezed: str) -> Iterator[str]:
    """Yield the ids that are one typing slip away from this one.

    A slip is one letter too many, two swapped, or a double one typed once. Another digit makes another
    person.
    """
    if sum(map(str.isalpha, squeezed)) < _MIN_LETTERS_FOR_SLIPS:
        return
    for position, letter in enumerate(squeezed):
        before, after = squeezed[:position], squeezed[position + 1 :]
        if letter.isalpha():
            yield before + after
            yield before + letter * 2 + after
            if after[:1].isalpha():
                yield before + after[0] + letter + after[1:]
