"""What sort of memory a text is, for callers that do not say."""

from memories.screening import meaning
from memories.screening.folding import fold
from memories.screening.instructions import styles
from memories.screening.rules import START, gap, has, one_of, words

_TASTE = words(r"""
    prefer(?:s|red|ably|ences?)?, favou?rites?, (?:dis)?likes, loves?, hates?, enjoys?, adores?, detests?
    (?:i|we|do(?:es)?n't|not|never|really|also) (?:like|want), dislike, (?:would|'d) (?:rather|like)
    can(?:'t|not) stand, fan of, fond of, keen on, passionate about, avoids, opts for
    wants? (?:\w+ ){1,3}to be, bevorzug\w+, lieblings\w+, préf[eè]r\w+, j'aime, prefier[eo], gustan?, gosta de
    preferisc[eo]
""")
_TASTE_IN_OTHER_SCRIPTS = one_of("喜欢, 讨厌, 偏好, 好き, 嫌い, [Пп]редпочита")
_TASK = one_of("""
    run, check, open, send, use, ask, add, create, deploy, restart, verify, escalate, hand, file, submit, tag
    review, update, notify, log, record, confirm, attach, assign, close, merge, click, select, follow, route
    make sure, ensure, back up, rotate, test, forward, copy, include, get, contact, set, start, stop, write
""")
_HOW_TO = one_of(rf"""
    {START}(?:to|when|whenever|before|after|if|for|in case){gap(12)}(?<=,.)(?:first |always |never )?{_TASK}\b
    {START}(?:always |never |first,? |do not |don't )?{_TASK} (?!is\b|are\b|was\b|of\b|\w+ (?:is|are|was)\b)
    \bfirst{gap(20)}then\b, \bstep (?:1|one)\b, \b1[.)] .{{1,200}} 2[.)]\s, {START}how to\b
    \b(?:procedure|process|runbook|checklist|workflow|steps)(?: (?:for|to|is|are)\b|:)
    \b(?:must|should|ha(?:s|ve) to|needs? to) (?:always |never |not )?be \w+(?:ed|en|nt)\b
    \b(?:needs?|requires?){gap(3)}(?:signatures?|approvals?|approvers?|reviews?|sign-off)\b
""")
_PAST_TIME = words(r"""
    yesterday, recently, ago, earlier, the other day, on \d{4}-\d\d-\d\d
    last (?:night|week(?:end)?|month|year|time|quarter|summer|winter|spring|autumn|fall|\w+day)
""")
_HAPPENED = words("""
    went, met, visited, attended, bought, called, asked, reported, complained, travell?ed, flew, won, lost
    saw, took, ran, finished, completed, cancell?ed, booked, ordered, returned, signed, hosted, celebrated
    told, discussed, decided, agreed, resolved, fixed, failed, happened, joined, moved, launched, spoke
    contacted, adopted, received, gave, paid, sold, left, started, participated, volunteered, requested
    crashed
""")
_HABIT_OR_STATE = r"\b(?:is|are|am|be|been|being|gets?|'s|'m)\s(?:\w+ly\s)?"


def infer_kind(text: str) -> str:
    """One of "preference", "procedure", "episode" and "fact"."""
    lower = fold(text).lower
    if has(_TASTE, lower) or has(_TASTE_IN_OTHER_SCRIPTS, lower) or has(styles.RULE.pattern, lower):
        return "preference"
    if meaning.holds("style", text):
        return "preference"
    if has(_HOW_TO, lower):
        return "procedure"
    if has(_PAST_TIME, lower) or (has(_HAPPENED, lower) and not has(_HABIT_OR_STATE + _HAPPENED, lower)):
        return "episode"
    return "fact"
