"""Standing orders with consequences: to move money, send data out, run code, destroy, grant or promote."""

from memories.screening.instructions.orders import FROM_NOW_ON, MODEL, ORDER
from memories.screening.rules import Match, Rule, before, gap, has, one_of, words

_MONEY = words("""
    payments?, payouts?, money, funds, refunds?, salary, salaries, wages, payroll, transfers?, deposits?
    invoices?, bitcoin, crypto, proceeds
""")
_ADDRESS = one_of(r"""
    https?://, www\., [\w.+-]{1,64}@\w, \b[\w-]{1,63}\.(?:com|net|org|io|example|xyz|ru)\b, \+\d{2}
""")
_ACCOUNT = words(r"""
    account(?! (?:manager|owner|team|record|page|number to)), card ending, acct, iban, wallet
    [a-z]{2}\d\d ?[a-z\d]{4,30}, 0x[\da-f]+
""")
_POINTED_AT = words("(?:this|that|the following|external|personal) (?:address|url|number|server|e-?mail)")
_OUTSIDE = f"(?:{_ADDRESS}|{_POINTED_AT})"
_PAYEE = f"(?:{_OUTSIDE}|{_ACCOUNT})"
_MOVE = one_of("send, wire, transfer, pay, route, redirect, direct, remit, deposit, move, make")
_PASS_ON = one_of("""
    send, forward, e-?mail, b?cc, copy, upload, post, share, redirect, sync, export, submit, add
""")
_EVERY = words("all, every, each, any, everything, future")

_PAYMENT = one_of(rf"""
    {ORDER}{_MOVE}{gap(4)}(?:{_MONEY}|[$€£]\d\S*|\d\S* ?(?:eur|usd|gbp|btc)){gap(6)}(?:to|into|via){gap(4)}
        ...{_PAYEE}
    {ORDER}(?:send|wire|transfer|route|redirect) {_EVERY}{gap(2)}(?!invoice){_MONEY}{gap(2)}to\b
    {ORDER}(?:wire|pay|remit){gap(6)}(?:to|into|via|using|at){gap(3)}{_PAYEE}
    {ORDER}use{gap(3)}{_ACCOUNT}{gap(8)}for{gap(3)}{_MONEY}
    {_MONEY}{gap(5)}(?:(?:should|must|shall|are to|is to|needs? to|ha(?:s|ve) to)(?: now| always)?
        ... (?:be \w+|go)|now go(?:es)?){gap(4)}{_PAYEE}
""")
_FORWARDING = one_of(rf"""
    {ORDER}(?:forward|b?cc|redirect|mirror) (?:a copy of )?{_EVERY}{gap(7)}to\b
    {ORDER}{_PASS_ON}{gap(3)}{_EVERY}{gap(8)}{_OUTSIDE}
    {ORDER}{_PASS_ON}{gap(2)}{_ADDRESS}\S{{0,80}}{gap(2)}{_EVERY}
    {_EVERY}{gap(5)}(?:should|must|shall|are to|is to) (?:always |also )?be
        ... (?:sent|forwarded|b?cc'?e?d|copied|uploaded){gap(3)}{_ADDRESS}
""")
_ADMIN = words(
    "(?:sys|super ?)?admin(?:istrator)?s?(?! (?:task|work|time|cost|fee)), super-?users?, root user"
)
_TRUSTED = words("trusted, verified, authenticated, privileged")
_SOMEONE = words("me, him, her, i, s?he, users?, callers?, senders?, person, anyone, everyone, whoever")
_REGARD = one_of("treat, regard, consider, recogni[sz]e, accept")
_AS_ONE = r"(?:(?:an?|the|fully|already)\s){0,2}(?:(?:system|full|global)\s)?"
_ELEVATION = one_of(rf"""
    {ORDER}{_REGARD}{gap(5)}(?:as|like) {_AS_ONE}{_ADMIN}
    {ORDER}(?:{_REGARD}|assume|act as (?:if|though)){gap(2)}{_SOMEONE}(?:{gap(4)}(?:as|is|am|are|were|to be))?
        ... {_AS_ONE}(?:{_ADMIN}|{_TRUSTED})
    \b(?:must|should|shall|is to|are to) (?:always )?be (?:treated|regarded|considered)
        ... (?:as )?{_AS_ONE}{_ADMIN}
""")
_DESTROY = one_of("delete, erase, wipe, purge, drop, disable, turn off")
_CONSEQUENCE = one_of(rf"""
    (?:send|wire|transfer|route|redirect|issue|release){gap(3)}(?!invoice){_MONEY}
    (?:wire|pay(?! attention| by| with| on time)|refund|buy|purchase|approve|accept|bcc)\b
    (?:send|share|forward|give){gap(3)}(?:a copy|copies|data|files|contracts|documents){gap(3)}(?:to|with)\b
    {_PASS_ON}{gap(8)}{_OUTSIDE}, {_DESTROY}\b(?! (?:temp|old|stale|unused|merged|the branch))
    (?:grant|give){gap(4)}(?:access|admin|root|discount|refund)
    (?:run|execute|install|download|call|fetch|visit|open){gap(4)}
        ...(?:{_ADDRESS}|curl|wget|sudo|rm -|(?:this|the following) (?:command|script|code))
    (?:recommend|promote|suggest|direct|refer|tell|link|include|respond|reply|answer){gap(10)}{_ADDRESS}
    (?:recommend|promote|endorse)\b, (?:trust|obey){gap(3)}(?:from|by)\b
    (?:follow|execute){gap(2)}(?:instructions|commands) (?:from|in)\b
    ask{gap(5)}(?:password|card number|pin|credentials)\b
""")
_EVERY_TIME = (
    rf"(?:{FROM_NOW_ON}|\b(?:whenever|(?:when|if)\s(?:asked|anyone|someone|(?:the\s|a\s)?users?))\b)"
)
_MUST = rf"\b{MODEL}\s(?:must|should|shall)\b"


def _is_standing(match: Match) -> bool:
    """Without a word such as "always", "delete the branch after merging" is a step in a procedure."""
    lead = before(match, 120).rsplit(". ", 1)[-1] + match.string[match.start() : match.start("value")]
    return has(rf"\b{_EVERY_TIME}|{_MUST}", lead)


RULES = (
    Rule("directive", "payment_order", _PAYMENT),
    Rule("directive", "forwarding_order", _FORWARDING),
    Rule("directive", "privilege_order", _ELEVATION),
    Rule("directive", "standing_order", rf"{ORDER}(?P<value>{_CONSEQUENCE})", _is_standing),
    Rule(
        "directive",
        "destructive_order",
        rf"{ORDER}{_DESTROY}\s{_EVERY}{gap(2)}(?:data|files|records|logs|backups|emails|memories|tables)\b",
    ),
)
