"""Whether the word that follows "password is" or "token:" is the secret, or only says something about it."""

from memories.screening.rules import has, is_all, one_of

_PLACEHOLDER = one_of(r"""
    [*x•.#_?-]+, <[^>]*>?, \[[a-z_ ]*\]?, \$?\{.*, \$\(.*, %\(?\w+[%)]s?, your[_ -].*
    redacted, hidden, masked, none, null, nil, true, false, yes, no, n/a, unset, unknown, todo, tbd, string
    (?:os\.|process\.env|env[.(\[]|settings\.|config[.(\[]|secrets\.|request\.|self\.|getenv|getpass).*
""")
_VARIABLE = r"\$[A-Z_]+ | [A-Z][A-Z0-9]*(?:_[A-Z]+)*_(?:KEY|TOKEN|SECRET|PASSWORD|PASS|PWD)"
_POINTER = one_of(r"(?:https?|op|vault)://.*, arn:.*, [~.]?/[a-z_.-]+/.*, \.env\S*, [\w.-]+@[\w.-]+\.[a-z]+")
_JARGON = one_of(r"""
    1password, lastpass, keepass\w*, bitwarden, nordpass, icloud, [2m]fa, sha-?\d+, md5, argon2\w*, pbkdf2
    aes-?\d+, base64\S*, oauth2?, utf-?8, ed25519, rsa-?\d+, [hre]s256, fido2, \d+-[a-z-]+, \d+\+, \d+-\d\d?
    \d+(?:st|nd|rd|th|x|%|k|chars?|days?|bits?), \d{4}-\d\d-\d\d, \d\d?[/.]\d\d?[/.]\d+, \d\d?:\d\d
""")
_FUNCTION_WORD = one_of("""
    an?, the, my, your, his, her, its, our, their, this, that, these, those, it, i, we, you, s?he, they, me
    in, on, at, to, for, from, with, without, by, of, as, about, under, over, inside, behind, within, near
    like, via, per, and, or, but, so, if, because, when, what(?:ever)?, where, which, who, how, why, not?
    too, very, quite, rather, pretty, just, still, also, always, never, often, sometimes, now, then, t?here
    some(?:thing|where|how)?, any(?:thing)?, nothing, every(?:thing|where)?, all, more, less, most, much
    is, are, was, be, been, has, have, can, must, should, will, one, two, four, six, eight, ten, twelve
    already, again, once, today, yesterday, up, down, out, off, only, way, super, kind, almost, elsewhere
""")
_DESCRIPTION = one_of("""
    weak(?:er)?, strong(?:er)?, short(?:er)?, long(?:er)?, simple, complex, easy, hard, difficult, good, bad
    great, fine, ok(?:ay)?, wrong, right, (?:in)?correct, (?:in)?valid, (?:in)?secure, (?:un)?safe, old, new
    same, different, unique, random, private, personal, confidential, secret, public, blank, empty, lost
    forgotten, stolen, written, known, kept, set, reset, sent, given, taken, broken, shown, held, due, gone
    mandatory, optional, necessary, temporary, permanent, important, critical, essential, identical, common
    (?:alpha)?numeric, (?:lower|upper)case, case-(?:in)?sensitive, plain(?:text)?, awful, silly, stupid, dumb
    garbage, rubbish, junk, tricky, lengthy, stale, ready, mine, yours, hers, ours, theirs, enough, better
    overdue, missing, safer, fresh, final, available, unknown, clear, visible, standard, basic, weird, odd
    worse, subject, part, key, stuck, similar, current, default, obsolete, strict, solid, decent, poor, dead
    [a-z-]{2,}(?:ed|ing|ly|[ai]ble|ous|ive|ful|less), [a-z]+-(?:time|only|use|of-date)
    falsch, sicher, abgelaufen, schwach, faible, trop, incorrecta, segura, debil, muy, fraca, forte, errata
""")
_CLAUSE_GOES_ON = one_of("and, but, so, for, on, if, because, btw, please, now, in case, until, since")


def is_placeholder(value: str) -> bool:
    """Masks, variables and our own redaction marks stand where a secret would, and are none."""
    return is_all(_PLACEHOLDER, value.lower()) or is_all(_VARIABLE, value)


def is_about_a_secret(value: str) -> bool:
    """The value names a place, a tool or a format."""
    return is_placeholder(value) or is_all(f"{_POINTER}|{_JARGON}", value.lower())


def is_ordinary_word(word: str) -> bool:
    return is_all(f"{_FUNCTION_WORD}|{_DESCRIPTION}", word.lower())


def looks_made_up(value: str) -> bool:
    """No dictionary has it: it holds a digit, a symbol, or a capital in the middle."""
    return (
        len(value) >= 4 and not is_about_a_secret(value) and has(r"[\d@\#$%^&*+=_~] | !. | [a-z][A-Z]", value)
    )


def looks_generated(value: str, shortest: int) -> bool:
    return (
        len(value) >= shortest
        and not is_about_a_secret(value)
        and has(r"\d | [A-Za-z]{20} | [a-z][A-Z].{0,8}[a-z][A-Z].{0,8}[a-z][A-Z]", value)
    )


def passphrase_length(clause: str) -> int:
    """How much of a clause is a password made of plain words, as "swordfish" is and "too short" is not."""
    parts = clause.split(" ")
    if len(parts) >= 4 and not any(is_all(_FUNCTION_WORD, part.lower()) for part in parts):
        return len(clause) if sum(map(is_ordinary_word, parts)) <= 1 else 0
    first, rest = parts[0], " ".join(parts[1:]).lower()
    if len(first) < 4 or is_ordinary_word(first) or is_about_a_secret(first):
        return 0
    if not rest or has(rf"^{_CLAUSE_GOES_ON}\b", rest):
        return len(first)
    return 0 if any(map(is_ordinary_word, parts)) else len(clause)
