"""Phone numbers: those with a country code, those laid out as only phones are, and those called one."""

import re

from memories.screening.identifiers.number_context import is_some_other_number
from memories.screening.rules import Match, Rule, after, before, has, is_all, one_of, words

_NUMBER = r"""(?<![\w+/=\#])(?<!\w[-])(?<!\d[.,:])
    (?:\(?\+\s?)? (?:\(\d{1,5}\)|\d{1,15}+\)?) (?:[\s.-]?\(\d{1,5}\) | (?:[\ .-]|(?<=\)))\d{1,12}+){0,7}
    (?:\s?(?:x|ext\.?\s?)\d{1,6})? (?![\w@]|[-:/.,]\d|-\w)"""
_NORTH_AMERICAN = r"(?:(?:00)?1[\s.-]?)?(?:\(\d{3}\)[\s-]?\d{3}[\s.-]|\d{3}-\d{3}-|\d{3}\.\d{3}\.)\d{4}"
# Most other countries dial a 0 before the area code, or put the area code in brackets.
_NATIONAL = r"0[1-9]\d{0,3}(?:[\s.-]\d{2,8}){1,4} | \(\d{2,5}\)[\s-]?\d{3,5}(?:[\s-]?\d{2,4}){1,2}"
_DATE_OR_RANGE = one_of(r"""
    (?:19|20)\d\d[.-]\d\d?[.-]\d\d?(?: .*)?, \d\d?[.-]\d\d?[.-](?:19|20)?\d\d(?: .*)?
    (?:19|20)\d\d[ -](?:19|20)\d\d, \d+\.\d+, \d\d?\.\d\d-\d\d?\.\d\d, \d{1,3}(?:[ .]000)+
""")
_PHONE_WORD = (
    words(r"""
        (?:tele|cell)?phones?, tel, mobile, mob, cell, fax, landline, hotline, whatsapp, sms, dial, ring
        call(?:s|ed|ing)?, text(?:s|ed)?, messages?, reach(?:ed|able)?, contact(?:ed)?, voicemail, ph
        (?:my|his|her|their|our|home|work|office|new|direct|'s) (?:number|line)
        telefon\w*, handy\w*, rufnummer, portable, móvil, celular, cellulare
    """)
    + "|电话|手机|電話|携帯|телефон|전화"
)
_LINE_NAME = words("office, home, work, desk, mobile, cell, fax, phone")


def _is_possible_abroad(number: str) -> bool:
    # Imported here because it takes a tenth of a second, and most texts hold no such number.
    import phonenumbers

    try:
        return phonenumbers.is_possible_number(phonenumbers.parse(number))
    except phonenumbers.NumberParseException:
        return False


def _is_phone(match: Match) -> bool:
    number = re.split(r"\s?[ex]", match[0])[0]
    digits = len(re.sub(r"\D", "", number))
    if not 7 <= digits <= 16 or is_all(_DATE_OR_RANGE, number):
        return False
    if "+" in number and _is_possible_abroad(number):
        return True
    if is_some_other_number(match):
        return False
    return (
        is_all(_NORTH_AMERICAN, number)
        or (9 <= digits <= 12 and is_all(_NATIONAL, number))
        or has(rf"(?:{_PHONE_WORD})[^\d!?]{{0,25}}$ | {_LINE_NAME}:\s?$", before(match))
        or has(
            rf"^[\s(-]{{1,2}}(?:{_LINE_NAME}|is\s(?:my|his|her|their)\s(?:{_LINE_NAME}|number))", after(match)
        )
    )


def _is_complete(match: Match) -> bool:
    return _is_possible_abroad(match[0])


RULES = (
    Rule("phone", "phone_number", _NUMBER, _is_phone),
    # The first rule takes all the digits in a row, and fails if another number stands beside the phone's.
    Rule("phone", "phone_number", rf"(?<![\w.-]){_NORTH_AMERICAN}(?!\w|[.-]\w)", _is_phone),
    Rule("phone", "phone_number", r"(?<!\w)\+\d(?:[\ .()-]{0,2}\d){6,12}(?=\ \d)", _is_complete),
)
