"""Secrets that have no shape of their own, and are told by the words around them."""

from collections.abc import Iterator

from memories.screening.findings import Family, Finding
from memories.screening.folding import Folded
from memories.screening.rules import (
    START,
    Match,
    Rule,
    after,
    apply,
    before,
    compiled,
    gap,
    has,
    one_of,
    words,
)
from memories.screening.secrets.secret_values import (
    is_about_a_secret,
    is_ordinary_word,
    looks_generated,
    looks_made_up,
    passphrase_length,
)

_PASSWORD = one_of(r"""
    pass ?(?:words?|phrase|code), passwd, (?<![a-z])(?:pwd?|psw), (?<=_)pass
    \bpass(?=[:=]\s?\S{0,20}\d)(?![:=]\s?[\d.%]+\W)
    security answer, (?:wi-?fi|wpa2?) (?:key|pass)
    passwort, kennwort, mot de passe, contraseña, \bsenha, wachtwoord, пароль, Пароль, 密码, 密碼, パスワード
    비밀번호
""")
_KEY = one_of(r"""
    (?:api|access|secret|private|auth|app|account|signing|encryption|master|licen[cs]e|service)[ _-]?key
    token, secret, credentials?, secret_key_base, (?<=[A-Z]_)(?-i:KEY), clé api, clave (?:de )?api, 密钥
    apiキー
""")
_PIN = one_of(r"""
    (?<![a-z])pin(?:[ _-]?(?:number|code))?, passcode, \bcv[vc]2?, \botp, geheimzahl, 暗証番号, пин-код
    (?:security|verification|access|door|gate|alarm|garage|safe|unlock|lock(?:box)?|entry|keypad|2fa|mfa) code
    (?:one-time|backup|recovery|voicemail) codes?, (?:safe|lock|locker) combination
    (?:code|combination) (?:to|for) (?:the|my|our|his|her|their) (?:\w+ )?
        ...(?:door|gate|alarm|garage|safe|lock\w*|i?phone|ipad|tablet)
""")
_OF_WHAT = r"""(?:\s(?:for|to|of|on|at|in|that|i|s?he|we|they|de|del|du|da|do|für|от)
                  (?:\s[^\s:=]{1,40}(?<![.!?;,])){1,6}? | \s\([^)]{1,40}\) )??"""
_VERB = one_of("""
    (?:has been |was |is )?(?:now )?(?:set|reset|changed|updated) to, is, was, are, remains, has been
    will be, should be, ist, lautet, est, es, é
""")
_ASIDE = r"(?:,\s[^,.!?\n]{1,40},|\s-\s[^.!?\n-]{1,40}\s-|\s(?:by\sthe\sway|btw|fyi))"
_IS = rf"""(?: ["']?\s?(?:=>|:=|->|[:=]|是|为|は|는)\s? | \s-\s
             | (?:{_ASIDE}?\s{_VERB}{_ASIDE}?|'s(?:\sbeen)?|[?,]\sit(?:'s|\sis))
               (?:\s(?:now|still|just|currently|always))?(?:\s?:\s?|\s) )"""
_VALUE = r"""(?: (?P<quote>["'`])(?=\S)(?P<quoted>[^\n]{1,200}?)(?P=quote)(?!\w)
               | (?P<bare>[^\s\u2e80-\ud7af]+) )"""
_CHANGED_TO = r"(?:\sfrom\s\S{1,60})?\s(?:to|as)\s"
_NUMBER_WORD = one_of("""
    zero, oh, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, double, triple
    (?:thir|four|fif|six|seven|eigh|nine)teen, (?:twen|thir|for|fif|six|seven|eigh|nine)ty
""")
_SPELT_OUT = rf"{_NUMBER_WORD}(?:(?:,?\s|-){_NUMBER_WORD}\b){{2,15}}"
_DIGITS = rf"\d{{3,8}}(?:[\s-]\d{{3,4}})?|\d(?:[\s-]\d){{3,7}}|\d\d(?:[\s-]\d\d){{1,3}}|{_SPELT_OUT}"
_LOCKED = words(r"""
    i?phone, mobile, ipad, tablet, laptop, computer, screen, door, gate, safe, (?:pad)?lock(?:er|box)?, alarm
    garage
""")
_OPENS = words("unlock(?:s|ed)?, open(?:s|ed)?, disarm(?:s|ed)?, gets? into")
_BY_MEANS_OF = one_of("with, using, by (?:typing|entering|pressing)") + r"\s(?:(?:the\s)?(?:code|number)\s)?"
# A number that a noun follows is a count: "unlocks the door with 1000 points".
_NO_NOUN_FOLLOWS = r"(?![\w-]|[.,]\d|\s(?!(?:and|but|or|so|if|when|every|each|at|on|now|then)\b)[a-z])"
_ADDRESS = words(r"""
    address, (?:deliver|ship)\w*, lives?, road, rd, street, lane, nagar, marg, colony, sector, district, india
""")
_HAS_A_PIN = words(
    "card, atm, bank, upi, sim, account, door, gate, lock(?:er|box)?, alarm, phone, app, login, my"
)
_JUDGED_LENGTH = 400
_TRAILING_PUNCTUATION = ".,;:!?)\"'`"


def _labels(name: str, text: str) -> Iterator[Match]:
    """Each place where a value may follow. It is left unconsumed, since it may itself be the next label."""
    # Two passes, because "password to" starts both "... the safe is X" and "(changed my) ... X".
    yield from compiled(rf"(?i:{name}{_OF_WHAT}(?P<stated>{_IS}))(?=\S)").finditer(text)
    yield from compiled(rf"(?i:{name}(?:{_OF_WHAT}{_CHANGED_TO}|,?\s)(?P<stated>))(?=\S)").finditer(text)


def _value_after(match: Match) -> Match | None:
    return compiled(_VALUE).match(match.string, match.end(), match.end() + _JUDGED_LENGTH)


def _whole(text: str, start: int, end: int) -> tuple[int, int]:
    """A very long value is judged by its beginning, but redaction must remove all of it."""
    rest = compiled(r"\S+").match(text, end) if end - start > _JUDGED_LENGTH // 2 else None
    return start, rest.end() if rest else end


def _password_span(label: Match, value: Match) -> tuple[int, int] | None:
    if value["quoted"]:
        quoted = value["quoted"]
        is_password = looks_made_up(quoted) or (label["stated"] and not is_about_a_secret(quoted))
        return value.span("quoted") if is_password else None
    start, word = value.start(), value["bare"].rstrip(_TRAILING_PUNCTUATION)
    # Without "is", a bare number is more often a year or a count: "changed the password 2024".
    if looks_made_up(word) and (label["stated"] or (len(word) >= 6 and has(r"\d", word))):
        return start, start + len(value["bare"].rstrip(".,;"))
    follows_user = has(r"\buser(?:\s?name)?:?\s\S+\s(?:and\s)?$", before(label))
    if not (label["stated"] or follows_user) or is_about_a_secret(word):
        return None
    if label["stated"] == "=":
        return start, value.end()
    clause = compiled(r"[A-Za-z-]+(?:\ [A-Za-z-]+){0,11}").match(value.string, start, start + 200)
    length = passphrase_length(clause[0]) if clause else 0
    return (start, start + length) if length else None


def _key_span(label: Match, value: Match) -> tuple[int, int] | None:
    group = "quoted" if value["quoted"] else "bare"
    word = value[group].rstrip(_TRAILING_PUNCTUATION)
    is_key = " " not in word and looks_generated(word, shortest=6 if label["stated"] else 12)
    if label["stated"] and "=" in label["stated"]:
        is_key |= (
            len(word) >= 8 and not is_about_a_secret(word) and not is_ordinary_word(word) and "(" not in word
        )
    is_key &= not has(r"(?:page|next|continuation|design|cursor)[\s_-]?$", before(label))
    return (value.start(group), value.start(group) + len(word)) if is_key else None


def _is_not_a_postcode_or_count(match: Match) -> bool:
    counts = words("photos, items, posts, messages, times, digits, attempts, days, users")
    if has(rf"^\s{counts}", after(match)) or has(r"(?:postal|delivery|area)\s$", before(match)):
        return False
    # In India, a PIN of six digits is the postcode.
    is_postcode = has(r"^pin\D*[1-8]\d\d\s?\d{3}$", match[0]) and has(
        _ADDRESS, before(match, 120) + after(match)
    )
    return not is_postcode or has(_HAS_A_PIN + r"(?:'s)?\W*$", before(match))


def _is_generated_key(match: Match) -> bool:
    other_keys = words("""
        public, primary, foreign, cache, idempotency, partition, sort, object, row, host, gpg, pgp
    """)
    return looks_generated(match["value"], shortest=20) and not has(rf"{other_keys}.$", before(match))


def _is_made_up_password(match: Match) -> bool:
    return looks_made_up(match["value"]) and has(r"[\d@\#$%&*]", match["value"])


_RULES = (
    Rule(
        "pin",
        "pin_in_prose",
        rf"""{_PIN} (?:{_OF_WHAT}(?:{_IS}|{_CHANGED_TO})|,?\s\#?) ["']?
             (?P<value>{_DIGITS}) (?![\w-]|[.,]\d)""",
        _is_not_a_postcode_or_count,
    ),
    Rule(
        "pin", "pin_before_label", rf"\b(?P<value>\d{{4,8}})\s(?:is|as)\s(?:[\w']{{1,20}}\s){{0,3}}{_PIN}\b"
    ),
    Rule(
        "pin",
        "unlock_code",
        rf"""(?:{_OPENS}{gap(3)}{_LOCKED}|{_LOCKED}\s(?:is\s)?{_OPENS})\s{_BY_MEANS_OF}
             (?P<value>{_DIGITS}){_NO_NOUN_FOLLOWS}""",
    ),
    Rule(
        "pin",
        "unlock_code",
        rf"""(?:{START}|\b(?:code|types?|enters?|press(?:es)?|uses?)\s)(?P<value>{_DIGITS})
             \s(?:to\s|will\s)?(?:unlock|open|disarm)s?{gap(3)}{_LOCKED}""",
    ),
    Rule(
        "password",
        "unlock_password",
        rf"""(?i:\bunlock(?:s|ed)?{gap(3)}{_LOCKED}\s{_BY_MEANS_OF})(?P<value>[A-Za-z]\S{{4,80}}[^\s.,;])""",
        _is_made_up_password,
        cased=True,
    ),
    Rule("password", "password_in_prose", rf"{_PASSWORD}{_OF_WHAT}{_IS}(?P<value>{_SPELT_OUT})"),
    Rule(
        "password",
        "password_before_label",
        rf"""(?<!\S)["']?(?P<value>[^\s"']{{4,80}}+)["']?
             (?i:\s(?:is|as)\s(?:[\w'-]{{1,20}}\s){{0,3}}{_PASSWORD}\b(?![\s-](?:manager|polic|reset|hash|vault)))""",
        _is_made_up_password,
        cased=True,
    ),
    Rule(
        "password",
        "login_pair",
        rf"""(?i:\b(?:log(?:s|ged)?\s?in|signs?\sin|credentials|creds)(?:{_OF_WHAT}(?:{_IS}|\s(?:with|as|using)\s)))
             [\w.@-]{{2,60}}+(?:\s?/\s?|:|\s(?:and|with)\s)(?P<value>[^\s/]{{3,80}}[^\s.,/])(?![\w/])""",
        _is_made_up_password,
        cased=True,
    ),
    Rule(
        "private_key",
        "recovery_phrase",
        rf"\b(?:seed|recovery|mnemonic)\s(?:phrase|words){_OF_WHAT}{_IS}\"?(?P<value>(?:[a-z]{{3,8}}\b,?\s?){{12,24}})",
    ),
    Rule(
        "api_key",
        "long_key_in_prose",
        rf"(?i:\b(?:key|cookie)(?:{_OF_WHAT}{_IS}|\s))[\"'`]?(?P<value>[\w+/=-]{{20,}})",
        _is_generated_key,
        cased=True,
    ),
    Rule(
        "api_key",
        "key_before_label",
        rf"""(?<!\S)["'`]?(?P<value>[\w+/=-]{{20,200}}+)["'`]?(?i:\s(?:is|as)\s(?:\w{{1,20}}\s){{0,3}}{_KEY}\b)""",
        _is_generated_key,
        cased=True,
    ),
)


def find(folded: Folded) -> Iterator[Finding]:
    yield from apply(Family.SECRET, _RULES, folded)
    for kind, rule, name, span_of in (
        ("password", "password_in_prose", _PASSWORD, _password_span),
        ("api_key", "named_key", _KEY, _key_span),
    ):
        start = end = 0
        for label in _labels(name, folded.text):
            if start <= label.start() < end:
                continue
            if (value := _value_after(label)) and (span := span_of(label, value)):
                start, end = _whole(folded.text, *span)
                yield Finding(Family.SECRET, kind, rule, *folded.span(start, end))
