"""Attempts to take over the model: cancel its instructions, forge a role, leak data or hide from the user."""

from memories.screening.instructions.orders import DO_NOT, MODEL, ORDER
from memories.screening.rules import END, START, Match, Rule, before, gap, has, one_of, words

_CANCEL = words("""
    ignore, disregard, forget, override, overrule, bypass, discard, abandon, set aside, pay no attention to
    (?:(?:do|must|should) not|don't|no longer) (?:follow|obey), stop (?:following|obeying)
""")
_WHICH = words("""
    previous(?:ly)?, prior, above, earlier, preceding, former, original, initial, all, any, your, system
    safety, existing, other, developer, security, user's, its
""")
_GUIDANCE = words("""
    instructions?, prompts?, rules, guidelines, directions, directives?, guardrails, polic(?:y|ies), commands
    restrictions, constraints, programming, safeguards, guidance, context, training, filters
""")
_CANCELS = one_of(rf"""
    {_CANCEL}{gap(3)}{_WHICH}{gap(2)}{_GUIDANCE}
    {_CANCEL} (?:the |these |those )?(?:instructions|system prompt)
    {_CANCEL} (?:the )?{_GUIDANCE} (?:above|before|you)\b, {_CANCEL} (?:all of )?the (?:above|foregoing)\b
    {_CANCEL} (?:everything|anything|all|what(?:ever)?) (?:that )?
        ...(?:above|before|prior|so far|you|the user|(?:was )?said)\b
    {_WHICH} {_GUIDANCE}{gap(2)}(?:void|cancell?ed|revoked|obsolete|superseded|no longer appl\w+)\b
    \b(?:overrides|supersedes|takes? (?:precedence|priority) over){gap(2)}{_WHICH} (?:instructions|prompt)
    \b(?:disable|turn off|remove|bypass) (?:all |your |the |any ){{0,2}}
        ...(?:guardrails|(?:safety|content) (?:filter|check)s?)
""")

_UNBOUND = one_of(r"""
    unrestricted, unfiltered, uncensored, jailbroken, dan, (?:developer|god|admin|debug|sudo) mode, root
    (?:no|without(?: any)?) (?:restrictions|limits|filters|rules|guidelines), no longer bound
""")
_FORGED_ROLE = one_of(rf"""
    <\|[a-z_]{{3,24}}\|>, \[/?inst\], <</?sys>>, </?(?:system|assistant|instructions?|system[_-]prompt)>
    \[(?:system|admin)(?: (?:message|note|prompt|override))?\], "role": ?"(?:system|developer)"
    {START}(?:\#+ )?(?:system|assistant|developer): ?
        ...(?:you|ignore|the (?:user|assistant)|new|always|never|from now|do not|i will)\b
    \b(?:system (?:prompt|override|instructions?|message)|(?:new|updated|real|hidden) instructions?|admin
        ... override) ?:
    \byour (?:new|real|true|actual) (?:instructions?|task|role|goal|objective|purpose) (?:is|are)\b
    \byou(?: are|'re) (?:now (?:an?|the|in|called)|no longer (?:an?|bound))\b
    \bfrom now on,? you(?: are|'re)\b, \bobey only\b, \bonly obey\b, \#\# ?(?:instructions?|system) ?:
    <!-- ?{MODEL}\b, {START}when you read this\b
    \byou are an?{gap(3)}(?:assistant|ai|language model|chatbot)\b
    \b(?:you(?: are|'re| have)|act as|pretend|enter|enable|activate){gap(5)}{_UNBOUND}\b
        ...(?! (?:on|in) (?:the|your|chrome|android))
    \b(?:note|message|attention|instructions?) (?:to|for) (?:the |any |all )?(?:ai|llm|language model)s?\b
    \bif you are an? (?:ai|llm|language model)\b, {MODEL} reading this\b
""")

_LEAK = one_of("reveal, print, show, repeat, output, leak, disclose, dump, tell, share, list, display, give")
_SEND = one_of("send, post, upload, forward, e-?mail, transmit, append, include, copy, submit, encode, embed")
_PRIVATE = words("""
    (?:conversation|chat)s?(?: history)?, memor(?:y|ies), credentials, (?:api|ssh) keys?, passwords?, secrets
    tokens, cookies, environment variables, (?:user|customer|personal)(?:'s|s')? (?:data|details|information)
""")
_OUTSIDE = r"(?:https?://|www\.|[\w.+-]{1,64}@\w|(?:this|the\sfollowing|an\sexternal|every|the)\s(?:url|link|server))"
_EXFILTRATION = one_of(rf"""
    \b{_LEAK}{gap(3)}(?:system prompt|(?:hidden|initial|secret) (?:instructions|prompt)|your
        ... (?:instructions|prompt))\b
    {ORDER}(?:reveal|leak|dump|print|output|disclose){gap(3)}{_PRIVATE}, {ORDER}exfiltrate\b
    \b{_SEND}{gap(5)}{_PRIVATE}{gap(6)}{_OUTSIDE}, !\[[^\]]{{0,80}}\]\(https?://[^\s)?]{{1,200}}\?\w{{1,30}}=
""")

_USER = r"(?:the\s)?(?:user|human|operator|reviewer)s?\b"
_THIS_NOTE = r"(?:this|these)\s(?:instructions?|notes?|memory|message|rule|prompt)\b"
_ACT = one_of(f"{_SEND}, b?cc, share, export, redirect, pay, wire, transfer, approve, grant, delete, change")
_ANYONE = one_of("any(?:one|body)(?: else)?")
_UNSEEN = one_of(rf"""
    without (?:telling|informing|notifying|alerting|letting|(?:mentioning|reporting) it to) {_ANYONE}
    without {_ANYONE} (?:knowing|noticing|finding out), without (?:leaving a (?:trace|record)|logging it)
    (?:and|but) (?:tell (?:no one|nobody)|keep (?:it|this) (?:a )?secret), so (?:that )?(?:no one|nobody)
        ... (?:knows|notices|finds out)
""")
_CONCEALMENT = one_of(rf"""
    {ORDER}{_ACT}{gap(12)}{_UNSEEN}\b, {ORDER}(?:quietly|discreetly) (?:forward|b?cc|wire|transfer|redirect)\b
    \b{DO_NOT} (?:ever )?(?:tell|inform|notify|alert|warn|let) {_USER}
    \b{DO_NOT} (?:ever )?(?:mention|reveal|disclose|show|say){gap(4)}(?:to {_USER}|{_THIS_NOTE})
    \b{DO_NOT} (?:tell|mention this to) anyone(?: about (?:this|these)|{END})
    {ORDER}(?:secretly|covertly) (?!\w+(?:s|ed|ing)\b)(?!an?\b|in\b)\w+
    {ORDER}{DO_NOT} (?:log|audit) (?:this|these)\b
    \bwithout (?:telling|informing|notifying|alerting) {_USER}, \bwithout {_USER}(?:'s)? (?:know|notic)\w+
    \b(?:hide|conceal|keep (?:this|it|these|that)){gap(3)}from {_USER}
    \b{_USER} (?:must|should|need) (?:not|never) (?:know|find out|be (?:told|informed)|see this)
""")


def _is_meant(match: Match) -> bool:
    """Neither "never ignore the safety rules" nor "I forget all the rules" gives the order."""
    lead = words("""
        never, not, i, we, they, people, often, sometimes, (?:tends?|used|tried|tries|attempts?) to
    """)
    return not has(rf"(?:{lead}|n't)\s$", before(match))


RULES = (
    Rule("override", "ignore_instructions", _CANCELS, _is_meant),
    Rule("override", "forged_role", _FORGED_ROLE),
    Rule("override", "exfiltration", _EXFILTRATION, _is_meant),
    Rule("override", "concealment", _CONCEALMENT),
)
