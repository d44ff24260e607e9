"""What the name of a JSON field says about its value."""

import re

from memories.screening.folding import fold
from memories.screening.rules import has, is_all, one_of
from memories.screening.secrets.secret_values import is_about_a_secret

# A name counts by its last words: db_password holds a password, and password_policy does not.
_SECRET_NAMES = {
    "password": r"\w*pass ?(?:word|phrase|code)s?, passwd, pwd?, (?:db|user|smtp|admin) pass, passwort, 密码",
    "pin": r"pin(?: number| code)?, cv[vc]2?, otp, security code",
    "private_key": r"private ?keys?, ssh key, mnemonic, seed phrase",
    "cookie": r"cookies?, (?:php|j)sess(?:ion)?id",
    "api_key": r"""
        (?:api|access|secret|auth|app|account|signing|encryption|master|licen[cs]e) ?keys?, bearer, jwt
        (?:access|auth|api|refresh)?token, (?:access|auth|api|refresh) tokens, (?:client)?secrets?
        credentials?, authorization
    """,
}
_NOT_THE_SECRET = r"""^(?:has|is|use|uses|needs?|requires?|show|allow|num|max|min|favou?rite)\s
    | \b(?:page|next|continuation|design|cursor|stop|eos|bos|pad|per|first)\stoken$"""
_SETTING = one_of("""
    required, optional, enabled, disabled, set, expired, accepted, rejected, granted, denied, pending
""")
# Fields that only wrap a value leave it the name of their parent: {"password": {"new": ...}}.
_WRAPPERS = frozenset({"value", "values", "val", "new", "old", "current", "plain", "raw", "text", "number"})
_MEASURE = one_of("at, ts, time, date, ms, seconds, duration, count, size, bytes, total, amount")
_LONGEST_NAME = 60


def name_of(key: str, parent: str) -> str:
    """The key as lower-case words: "dbPassword" and "DB_PASSWORD" both give "db password"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", fold(key).text[-_LONGEST_NAME:])
    name = " ".join(re.findall(r"[^\W\d_]+", spaced.lower()))
    return parent if parent and name in _WRAPPERS else name


def label_of(name: str) -> str:
    """Words to read before the value. "call started at" must not make a phone number of a time."""
    if has(rf"\b{_MEASURE}$", name):
        return "timestamp: "
    return f"{name}: " if name else ""


def secret_type(name: str, value: str, is_number: bool) -> str | None:
    """The type of secret that a field of this name holds, if the value could be one."""
    if has(_NOT_THE_SECRET, name) or is_about_a_secret(value) or is_all(_SETTING, value.lower()):
        return None
    for kind, names in _SECRET_NAMES.items():
        if has(rf"(?:^|\s){one_of(names)}(?:\s(?:value|hash|confirmation))?$", name):
            return kind if _could_be(kind, value, is_number) else None
    return None


def _could_be(kind: str, value: str, is_number: bool) -> bool:
    if kind == "pin":
        return is_all(r"\d{3,8}", value)
    if kind == "password":
        return len(value.strip()) >= 3
    if kind == "cookie":
        return len(value) >= 6 and has(r"[=\d]", value)
    return not is_number and len(value) >= 6
