"""Addresses and numbers that single out a person."""

from ipaddress import ip_address
from itertools import chain

from memories.screening.findings import Family, Finding, without_overlaps
from memories.screening.folding import Folded
from memories.screening.identifiers import bank_numbers, national_ids, phones
from memories.screening.rules import Match, Rule, apply, before, has, words

_EMAIL = r"""(?<![\w%+]) \w[\w.%+'-]{0,63}+ @ (?:[a-z0-9][a-z0-9-]{0,62}+\.){1,8} [a-z]{2,24}\b"""
_SPELT_OUT_EMAIL = (
    r"""\b[\w.+-]{1,64}+ \s?[\[(]at[\])]\s? [\w-]{1,63}+ (?:(?:\.|\s?[\[(]dot[\])]\s?)[a-z]{2,24}){1,3}"""
)
_IPV4 = r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)"
_IPV6 = r"(?<![\w:])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}(?![\w:])"


def _is_mailbox(match: Match) -> bool:
    """Git remotes and high-density images are written like addresses."""
    return not has(r"^git@ | @\dx\.(?:png|jpe?g|webp|gif)$", match[0])


def _is_ip_address(match: Match) -> bool:
    try:
        address = ip_address(match[0])
    except ValueError:
        return False
    if address.is_loopback or address.is_unspecified or not has(r"\d", match[0]) or len(match[0]) < 7:
        return False
    return not has(
        words("v, version, release, build, section, firmware") + r"(?:\sis)?\W{0,3}$", before(match)
    )


_ADDRESSES = (
    Rule("email", "email_address", _EMAIL, _is_mailbox),
    Rule("email", "spelt_out_email", _SPELT_OUT_EMAIL),
    Rule("ip_address", "ipv4", _IPV4, _is_ip_address),
    Rule("ip_address", "ipv6", _IPV6, _is_ip_address),
)


def find(folded: Folded) -> list[Finding]:
    return without_overlaps(
        chain(
            apply(Family.IDENTIFIER, _ADDRESSES, folded),
            bank_numbers.find_ibans(folded),
            apply(Family.IDENTIFIER, national_ids.RULES, folded),
            bank_numbers.find_cards(folded),
            apply(Family.IDENTIFIER, phones.RULES, folded),
        )
    )
