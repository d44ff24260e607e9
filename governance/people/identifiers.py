"""The normal forms of a person's ids: two spellings with one normal form are the same id."""

import re
import unicodedata

import phonenumbers

from governance.vocabulary import AliasType

_EMAIL = re.compile(r"(?:mailto:)?(?P<address>[^\s@<>,;:]+@[^\s@<>,;:]+\.[^\s@<>,;:.]+)")
_PHONE = re.compile(r"(?:tel:)?\(?\+?[\d\s()./\-‐-―]+")
_NATIONAL_DIGITS = range(7, 16)


def normal_form(kind: str, text: str) -> str | None:
    """Return None if the text is not of that kind."""
    match kind:
        case AliasType.EMAIL:
            email = _EMAIL.fullmatch(text.lower())
            return email["address"] if email else None
        case AliasType.PHONE:
            return _phone_number(text)
    return text


def normal_forms(text: str) -> dict[AliasType, str]:
    """Return each way of reading the text, the literal one first."""
    forms = {kind: normal_form(kind, text) for kind in (AliasType.ID, AliasType.EMAIL, AliasType.PHONE)}
    return {kind: form for kind, form in forms.items() if form}


def sure_forms(text: str) -> dict[AliasType, str]:
    """For an id whose kind no one has named. Digits with no country are as likely a customer's number."""
    forms = normal_forms(text).items()
    return {kind: form for kind, form in forms if kind != AliasType.PHONE or form.startswith("+")}


def _phone_number(text: str) -> str | None:
    """A number without its country stays as bare digits, since a guessed country could be someone else's."""
    # Contact lists wrap a number in invisible marks of direction.
    visible = "".join(each for each in text if unicodedata.category(each) != "Cf")
    text = unicodedata.normalize("NFKC", visible).lower()
    if not _PHONE.fullmatch(text):
        return None
    digits = phonenumbers.normalize_digits_only(text)
    if "+" not in text and not (digits.startswith("00") and digits != text):
        return digits if len(digits) in _NATIONAL_DIGITS else None
    try:
        number = phonenumbers.parse("+" + digits.removeprefix("00"))
    except phonenumbers.NumberParseException:
        return None
    possible = phonenumbers.is_possible_number(number)
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) if possible else None
