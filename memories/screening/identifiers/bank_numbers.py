"""Payment cards and IBANs. Both must pass their checksum."""

import re
from collections.abc import Iterator
from functools import cache

from memories.screening.findings import Family, Finding
from memories.screening.folding import Folded
from memories.screening.identifiers.number_context import is_some_other_number
from memories.screening.rules import Match, after, before, compiled, has, is_all, one_of, words

# Matched inside a lookahead, so that a number just before a card does not swallow its first group.
_CARD = r"""(?<![\w+])(?<!\w[.-]) (?=(?P<number>
    \d{12,19} | \d{4}(?P<gap>[\s.-]) (?: \d{6}(?P=gap)\d{4,5} | \d{4}(?P=gap)\d{4}(?:(?P=gap)\d{1,4}){0,2} )
) (?!\w|[.-]\w) )"""
_ISSUED = one_of(r"""
    4(?:\d{12}|\d{15}|\d{18}), (?:5[1-5]|2[2-7])\d{14}, 3[47]\d{13}, 3[0689]\d{12,17}, 35\d{14,17}
    (?:2131|1800)\d{11}, 6\d{15,18}, 5[06-8]\d{14,17}, (?:5018|5020|5038|5893|6304|6759|676[1-3])\d{8,15}
""")
_CARD_WORD = (
    words("""
        cards?, cc, visa, mastercard, amex, maestro, credit, debit, carte, tarjeta, cartão, carta, \\w*karte
    """)
    + "|卡|カード"
)
# Payment providers publish these for sandboxes, and no bank issues them.
_TEST_CARDS = one_of(r"""
    (?:42){8}, 41{15}, 4(?:0{5}|000056)\d{9,10}, 4012888888881881, 4012000033330026, 5555555555554444
    5105105105105100, 5200828282828210, 2223003122003222, 5454545454545454, 5555444433331111, 378282246310005
    371449635398431, 6011111111111117, 6011000990139424, 3530111333300000, 3566002020360505, 30569309025904
""")
_TRYING_OUT = (
    r"test|sandbox|staging|dummy|stripe|adyen|braintree|\b(?:qa|demo|fake|prueba|essai|prova)\b|テスト|测试"
)
_IBAN = r"(?<![a-z0-9])(?=(?P<country>[a-z]{2})\d\d[\s-]?[a-z0-9]{4})"


def _passes_luhn(digits: str) -> bool:
    # Written out because python-stdnum takes longer to import than a thousand memories take to check.
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def _is_card(number: str, match: Match) -> bool:
    digits = re.sub(r"\D", "", number)
    if not 12 <= len(digits) <= 19 or len(set(digits)) == 1 or not _passes_luhn(digits):
        return False
    if is_all(_TEST_CARDS, digits) and has(_TRYING_OUT, before(match, 120) + after(match, 120)):
        return False
    if has(rf"(?:{_CARD_WORD})\D{{0,30}}$", before(match)):
        return not is_some_other_number(match) or has(rf"(?:{_CARD_WORD})\sid\W*$", before(match))
    # One number in ten passes the checksum, so without the word "card" it must be in an issuer's range.
    return (is_all(_ISSUED, digits) or has(_CARD_WORD, after(match))) and not is_some_other_number(match)


def find_cards(folded: Folded) -> Iterator[Finding]:
    for match in compiled(_CARD).finditer(folded.lower):
        number = match["number"]
        # A fifth group may be the start of the expiry date or the security code.
        for candidate in (number, number[:19]) if match["gap"] else (number,):
            if _is_card(candidate, match):
                span = folded.span(match.start(), match.start() + len(candidate))
                yield Finding(Family.IDENTIFIER, "card", "card_number", *span)
                break


@cache
def _iban_pattern(country: str) -> re.Pattern[str] | None:
    from stdnum import numdb

    layout = numdb.get("iban").info(country.upper())[0][1].get("bban")
    if not layout:
        return None
    length = sum(int(count) for count in re.findall(r"\d+", layout))
    return re.compile(rf"\w{{4}}(?:[\s-]?[a-z0-9]){{{length}}}(?![a-z0-9])")


def find_ibans(folded: Folded) -> Iterator[Finding]:
    for start in compiled(_IBAN).finditer(folded.lower):
        pattern = _iban_pattern(start["country"])
        if pattern and (match := pattern.match(folded.lower, start.start())):
            from stdnum import iban

            if iban.is_valid(match[0].replace("\n", ""), check_country=False):
                yield Finding(Family.IDENTIFIER, "iban", "iban", *folded.span(*match.span()))
