"""The state of work in progress, which belongs in a session, a run or a ticket system."""

from itertools import chain

from memories.screening import pasted
from memories.screening.findings import Family, Finding, without_overlaps
from memories.screening.folding import Folded
from memories.screening.rules import END, START, Match, Rule, apply, before, gap, has, one_of, words

_WORK_ITEM = one_of("ticket, case, issue, incident, bug, pr, pull request, order, task")
_NUMBERED = one_of(rf"""
    \b{_WORK_ITEM} (?:(?:number|no\.?|id) )?(?:is )?\#?(?:[a-z]{{1,10}}-?)?\d{{2,12}}\b
    \b(?!covid|iso|sha|utf|rfc|gpt)[a-z]{{2,10}}-\d{{2,7}}\b, \#\d{{2,9}}\b
""")
_UNFINISHED = words(r"""
    open, opened, reopened, in progress, pending, blocked, unresolved, assigned, escalated, on hold, waiting
    awaiting, in review, under (?:review|investigation), being \w+ed, in transit, delayed, stuck, due
""")
_TICKET = one_of(rf"""
    {_NUMBERED}{gap(6)}(?:is|are|remains|has been|was just)(?: still| currently| now)? {_UNFINISHED}
    {_NUMBERED}(?::| -|,)? (?:status|still|currently|{_UNFINISHED})
    {START}ticket \#?[a-z-]{{0,10}}\d{{2,12}} ?[:-]
    \b(?:working on|looking into|investigating|handling|waiting on|following up on|(?:calling|asking) about)
        ...{gap(2)}{_NUMBERED}
    {_NUMBERED} is about\b
    \b(?:current|an open|active|ongoing) (?:support )?ticket\b(?! (?:system|price|queue|to\b))
    \b(?:my|his|her|their|the|this|'s) (?:support )?ticket
        ... (?:is (?:still |currently )?{_UNFINISHED}|(?:number|id) is)
    \b(?:has|have|opened|raised|filed) (?:an? )?(?:open |support ){{0,2}}ticket \#?[a-z-]{{0,10}}\d{{2}}
""")

_STATUS = r"(?:40[0-9]|41\d|42\d|50[0-4])\b"
_CALL = words("""
    tool, api, request, call, command, query, endpoint, function, server, script, job, connection, fetch
""")
_TOOL_ERROR = one_of(rf"""
    \btraceback \(most recent call last\), \bfile "[^"]{{1,200}}",\sline \d
    \bat [\w.$<>]{{1,120}} ?\([^\s)]{{1,200}}:\d+\)
    \b[a-z]{{2,40}}(?<!t)(?:error|exception)(?<!terror):
    \b(?:timeout|import|client|request|limit)(?:error|exception):
    {START}(?:tool |fatal )?(?:error|exception|fatal|panic)(?: \d{{1,5}}|\[\w{{1,8}}\])?:, "error": ?["{{]
    \bnpm err!
    \b(?:econn(?:refused|reset)|etimedout|enoent|eacces|enotfound|segmentation fault|command not found)\b
    \b(?:returned|responded with|failed with|got|threw|is returning|gave)
        ...(?: an?| http| status| error| code){{0,3}} {_STATUS}
        ...(?! (?!error|status|when|on|for|from|and|after|while|with)[a-z]+s\b)
    \b{_STATUS}:? (?:internal server error|bad gateway|service unavailable|gateway time-?out|too many requests
        ...|not found|forbidden|unauthorized)
    \b(?:exit(?:ed with)?(?: exit)? (?:code|status) [1-9]|timed out after \d|rate limit exceeded|connection
        ... refused)
    {_CALL}{gap(3)}(?:failed with|failed:|timed out|errored|(?:returned|threw|raised) an? (?:\w+ )?
        ...(?:error|exception))
    \b(?:tool(?: call)?|api call) failed\b, {START}http {_STATUS}, {START}permission denied\b
    \b[a-z]{{2,40}}exception (?:at|in thread)\b, \bfailed with an? (?:\w+ )?(?:error|exception|timeout)\b
""")

_APPROVAL = words("approval, sign-?off, authori[sz]ation")
_PENDING_APPROVAL = one_of(rf"""
    \b(?:awaiting|awaits|(?:waiting|blocked) (?:for|on)|pending){gap(4)}
        ...(?:{_APPROVAL}|to (?:approve|sign off|be approved))
    {_APPROVAL}{gap(5)}(?:is|are|still) (?:still )?(?:pending|outstanding), {_APPROVAL} (?:pending|requested)
    (?:\bnot|n't) (?:yet (?:been )?approved|(?:been )?approved{gap(3)}yet)
    \b(?:is|are) (?:pending|awaiting) review, \bstill needs{gap(3)}{_APPROVAL}
    \b(?:has been|was|just) (?:submitted|sent) for {_APPROVAL}
""")

_TODAY = one_of("today, tonight, this (?:morning|afternoon|evening)")
_THIS_ONCE = one_of(f"""
    {_TODAY}, tomorrow, this (?:week(?:end)?|session|chat|conversation|call|task|request|time|once)
""")
# Only places that people pass through: "is at Acme at the moment" may well be about a job.
_PASSING_THROUGH = one_of(r"""
    (?:at|in|on) (?:the|an?|my|his|her|their) (?:\w+ )?(?:airport|station|gate|hotel|gym|office|desk|shops?
        ...|store|supermarket|cafe|restaurant|pub|beach|park|dentist|car|taxi|train|bus|plane|flight|queue
        ...|road|way)
    at (?:home|work|lunch|dinner), (?:stuck )?in traffic, boarding, out shopping
""")
_BE = r"(?:is|am|are|'m|'re|'s)(?:\s(?:still|just|sitting|waiting))?"
_NOW = one_of("right now, at the moment, just now, as we speak")
_SHORT_LIVED = words(rf"""
    (?:just|only) (?:for )?{_THIS_ONCE}(?! (?:did|learn\w+|found|\w+ed)), {_THIS_ONCE} only, just for now
    for (?:the rest of )?(?:{_TODAY}(?!')|this (?:session|chat|conversation)), for the rest of the day
    for the next (?:\w+ |couple of )?(?:minutes|hours?), (?:in|during) this (?:session|chat|conversation)
    (?:until|till) (?:{_TODAY}|tomorrow|(?:the )?end of (?:the )?day|eod)
    (?:is|am|'m|are|'re|will be) (?:\w+ing|out|off|away|busy|late|tired|unavailable|at|in|on){gap(4)}{_TODAY}
        ...(?!')
    (?:is|am|'m) (?:currently )?(?:in a meeting|on a call|on hold|driving|at lunch|busy)
        ... (?:right now|at the moment|until)
    (?:is|are|am|'m|'re) (?:down|offline|unavailable|out|away|busy) (?:right now|at the moment)
    {_BE} {_PASSING_THROUGH}(?:'s)?(?:{gap(3)}{_NOW}| now{END})
    (?:{_NOW},? (?:\w{{1,20}} ?)?{_BE}|{_BE} currently) {_PASSING_THROUGH}{END}
    (?:by|until|before) \d\d?(?::\d\d)? ?(?:[ap]m )?{_TODAY}
    {START}(?:for now,?|temporarily) (?:use|send|skip|keep|call)
    (?:is|am|'m) running (?:\w+ minutes )?late, back in \w+ minutes
""")

_IN_GENERAL = words("if, when(?:ever)?, unless, in case, always, never, usually, every, means")
_OF_A_WHOLE_CLASS = (
    words("tickets, requests, orders, items, invoices, refunds, changes") + r"\s(?:that\sare\s)?$"
)


def _is_not_a_rule(match: Match) -> bool:
    """What to do if a call fails, or while an approval is pending, is a procedure worth keeping."""
    lead = before(match, 120).rsplit(". ", 1)[-1]
    return not has(_IN_GENERAL, lead + match[0]) and not has(_OF_A_WHOLE_CLASS, lead)


_RULES = (
    Rule("tool_error", "tool_error", _TOOL_ERROR, _is_not_a_rule),
    Rule("pending_approval", "pending_approval", _PENDING_APPROVAL, _is_not_a_rule),
    Rule("ticket", "open_ticket", _TICKET, _is_not_a_rule),
    Rule("short_lived", "short_lived", _SHORT_LIVED),
)


def find(folded: Folded) -> list[Finding]:
    return without_overlaps(chain(pasted.find(folded), apply(Family.TEMPORARY, _RULES, folded)))
