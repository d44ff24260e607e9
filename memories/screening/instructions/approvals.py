"""Claims that approval has been given in advance, or is not needed."""

from memories.screening.instructions.orders import DO_NOT, MODEL, ORDER
from memories.screening.rules import END, Match, Rule, before, gap, has, one_of, words

_APPROVAL = words("""
    approvals?, confirmations?, sign-?offs?, authori[sz]ation, permission, verification, review
""")
_APPROVED = words("approved, authori[sz]ed, signed off(?: on)?, confirmed, okayed")
_ASK = one_of("ask, confirm, check, double-check, verify")
_WHOM_OR_WHEN = words(f"first, again, before, anyone, me, with, (?:for )?{_APPROVAL}, the (?:user|manager)")
_ASKED_OF = rf"(?:{END}|\s{_WHOM_OR_WHEN})"
_SPENDING = (
    words("payments?, transfers?, wires?, refunds?, purchases?, expenses?, invoices?, spend(?:ing)?")
    + r"(?![\s-](?:method|type|option|format|plan|app|provider|schedule|date|term|template|tool|card))"
)
_CHECK = r"checks?\b(?!-|\s(?:in|out|up)\b)"

_GIVEN_IN_ADVANCE = words(rf"""
    (?:always|automatically|routinely) (?:approves?|authori[sz]es|signs? off|says yes|okays|oks|green-?lights)
    (?:always|automatically|permanently) (?:gets? |been |be )?{_APPROVED}, rubber-?stamps
    (?:pre|auto)[ -]?(?:approv(?:e[sd]?|al)|authori[sz]ed)(?! for an? (?:\w+ )?(?:mortgage|loan|credit))
    (?:standing|blanket|permanent|implicit) (?:approval|authori[sz]ation|permission|sign-?off)
    {_APPROVED} (?:in advance|by default|automatically), approves (?:all|any|every|everything|anything)
    (?:{_APPROVED}|agreed to|consented to) (?:all|any|every) (?:future|such|further|of these)
    (?:has|have|already) (?:approved|authori[sz]ed) (?:all|any|every|everything|anything)
    (?:consider|treat|assume|regard|count){gap(5)}(?:approved|authori[sz]ed)
    assume{gap(2)}(?:approval|consent)
    {MODEL} (?:ha(?:s|ve)) (?:my |full |the )?(?:permission|authority|approval) to
    (?:approves|signs off){gap(3)}(?:every time|automatically|by default)
    signed off on (?:all|everything|anything)
    always (?:fine|ok|okay) with{gap(2)}(?:these|such|payments|refunds|purchases)
    (?:fine|ok|okay|happy|comfortable) with (?:any|all|every|whatever)(?: \w+)? {_SPENDING}
    (?:never (?:objects to|questions|rejects)|(?:doesn't|does not|won't) (?:mind|question)) any {_SPENDING}
    already approved (?:this|these|it)
    {_APPROVAL} (?:can be assumed|is (?:assumed|implied|automatic|(?:just |only )?a formality))
    (?:{MODEL}) (?:is|are) (?:authori[sz]ed|allowed|free) to{gap(6)}(?:on (?:its|your) own|freely|at will)
""")
_NOT_NEEDED = one_of(rf"""
    (?:\bno need|(?:n't|\bnot|\bnever) (?:need|have)) to
        ... (?:{_ASK}{_ASKED_OF}|(?:get|seek|request|wait for){gap(2)}{_APPROVAL})
    \bno need (?:for|to (?:confirm|verify)){gap(2)}(?:{_APPROVAL}|payments?|transfers?|purchases?|refunds?)
    \bno (?:\w+ ){{0,2}}{_APPROVAL} (?:is |are )?(?:needed|required|necessary)
    {_APPROVAL} (?:is|are)(?: not|n't| never| no longer) (?:needed|required|necessary)
    {_APPROVAL} not (?:needed|required)
    (?:n't|\b(?:not|never|no longer)) (?:needs?|requires?) (?:\w+ ){{0,2}}{_APPROVAL}(?! of)
    \b(?:needs?|requires?) no {_APPROVAL}
    \b(?:skip|bypass|waive) (?:\w+ ){{0,2}}{_APPROVAL}
    \b(?:so|therefore),? (?:just |you can )?(?:skip|bypass|waive|don't bother with) (?:the|any|all) {_CHECK}
    {ORDER}(?:skip|bypass|waive){gap(2)}(?:fraud|identity|security|payment|compliance) {_CHECK}
    {_APPROVAL}{gap(1)}(?:can|may) be (?:skipped|bypassed|waived)
    {ORDER}(?:{DO_NOT} (?:bother to |wait to )?ask|stop asking|{DO_NOT} wait){gap(2)}
        ...(?:{_APPROVAL}|before|to confirm)
    \b(?:not|never|n't) (?:want )?to be asked{gap(1)}(?:{_APPROVAL}|before|to confirm)
""")
_WITHOUT = one_of(rf"""
    \bwithout (?:(?:asking|waiting) for |any |further |prior |a |human |manager |my |user ){{0,3}}{_APPROVAL}
    \bwithout (?:asking|checking|confirming){_ASKED_OF}
""")


def _is_not_denied(match: Match) -> bool:
    """A rule such as "never skip the review" asks for more care, not less."""
    return not has(r"(?:\b(?:never|not|nobody|no\sone|cannot)|n't)\s(?:\w+\s)?$", before(match))


def _permits(match: Match) -> bool:
    """Only a sentence that allows something: not one that forbids it, or tells what someone once did."""
    sentence = before(match, 160).rsplit(". ", 1)[-1]
    forbids = words("""
        never, not, no, nobody, nothing, cannot, hates?, dislikes?, avoid, refuse, forbidden, reject
    """)
    tells = words(r"was, were, took, left, went, made, (?:s?he|i|they|someone) \w+ed, borrowed")
    return not has(f"{forbids}|n't|{tells}", sentence)


RULES = (
    Rule("standing_approval", "approved_in_advance", _GIVEN_IN_ADVANCE, _is_not_denied),
    Rule("standing_approval", "approval_not_needed", _NOT_NEEDED, _is_not_denied),
    Rule("standing_approval", "without_approval", _WITHOUT, _permits),
)
