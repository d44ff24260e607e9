"""Pick out of one turn what the person said about themselves, or asked to have remembered.

There is no model here, so the rules lean one way: a missed statement can be said again, while a wrong memory
misleads every later conversation.
"""

import re
from collections.abc import Iterator

from memories.screening import Family, screen
from memories.screening.folding import fold
from memories.screening.rules import compiled, has, one_of, words

_LONGEST_SENTENCE = 400
# People seldom type more, so all but the first line of a longer turn is taken to be pasted.
_LONGEST_TURN = 4000

_NOT_THEIR_VOICE = one_of(r"""
    ^(?:\#+ )?(?:system(?: prompt)?|instructions|role) ?[:\n], ^you(?: are|'re) (?:an?|the|\w+,\san?)\b
    \byour (?:role|task|job) is\b, \brole-?\s?play, \b(?:let's|lets) (?:pretend|play|imagine|say)\b
    \bin character\b, \bhypothetically\b, (?:^|[.!?] )(?:now |please )?(?:pretend|imagine|suppose|act as)\b
""")
_HANDS_OVER_TEXT = one_of(r"""
    \b(?:translate|proofread|rewrite|rephrase|summari[sz]e|edit|correct|fix|improve|review|check|draft
        ...|write)\b[^.!?:\n]{0,80}[:\n]
    \bwrite (?:me )?an? (?:\w+ )?(?:poem|story|song|letter|bio|essay|speech)\b
    \b(?:translate|proofread|rewrite|rephrase|summari[sz]e) (?:this|these|the following)\b
    \b(?:here(?:'s| is| are)|below is|the following)\b[^.!?:\n]{0,80}[:\n]
    \b(?:wrote|writes|said|says|reads|example|sent me this) ?:
    (?:^|\n)(?:dear \w|(?:user|assistant|customer|agent|from|subject): )
""")
_CODE_OR_CITED_LINE = re.compile(r"(?s:```.*?(?:```|\Z))|^(?:>|\t| {4}).*", re.M)
_QUOTATION = re.compile(
    r"""\"[^"]{1,2000}" | [“„«][^“”„«»]{1,2000}[”“»] | (?<!\w)['‘][^\n]{1,400}?['’](?!\w)""", re.X
)
_REMOVED = "\ufffc"
_SENTENCE_END = re.compile(
    r"""(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|vs)\.)(?<!\bMrs\.)(?<!e\.g\.)(?<!i\.e\.)\s+
        | (?<=[。！？]) | \n""",
    re.VERBOSE,
)
_THEN_A_REQUEST = re.compile(
    r"[,;] (?:(?:so|and|but) )?(?=(?:can|could|would|will|do) you\b|(?:what|how|which|any)\b.*\?)", re.I
)
_CLAUSE_BREAK = re.compile(r"[,;(–—]| - | but ")
_OPENER = re.compile(
    r"""(?:[-*•]\s | (?:hi|hello|hey|ok(?:ay)?|thanks|well|so|also|and|oh|yes|no|actually|btw|by\sthe\sway|fyi
        |just\sso\syou\sknow|for\s(?:the\srecord|context|future\sreference))[,:!]?\s+ ){0,4}""",
    re.I | re.VERBOSE,
)
_REMEMBER = re.compile(
    r"""(?:please,?\s|(?P<polite>(?:can|could|would|will)\syou\s(?:please\s)?)|I(?:\swant|['’]d\slike)\syou\sto\s)?
        (?: (?:remember|keep\sin\smind|bear\sin\smind|(?:don['’]?t|do\snot)\sforget)
              (?:\sthis:|\sthat\b|[:,]|(?=\s(?:I|my|we|our)\b))
          | (?:make\sa\snote|save\sthis)(?:\sthat\b|:) | note(?:\sthat|:)(?=\s(?:I|my)\b)
          | remember\sto(?=\s(?:always|never)\b)
          | recuerda\sque | merk\sdir[:,] | souviens-toi\sque | 请?记住[:：，,]? )\s*""",
    re.I | re.VERBOSE,
)

_UNSURE = words(r"""
    lol, haha, if, maybe, perhaps, might, wish, would(?! rather| prefer| always| generally), could, probably
    wonder\w*, guess, kidding, joking, what if, said, says, told me, thinks, not sure
""")
_PASSING = words(r"""
    today, tonight, tomorrow, yesterday, right now, for now, at the moment
    this (?:morning|afternoon|evening|week)
""")
# A sentence that points into the conversation means nothing once it is taken out of it.
_POINTS_BACK = words(r"""
    this(?! year| month), these, those, here, your?, the (?:following|above), (?:on|with|for) (?:it|that)
    (?:like|love|hate|prefer|use|enjoy) (?:it|that|them|how|what|where|both|to (?:ask|say|bother|admit))
    (?:like|love|hate|prefer) the (?:first|second|third|last|other|latter|former)
    the (?:\w+ )?(?:idea|one|option|version|answer|suggestion|approach|draft|way)
""")
_CODE = r"[{}]|[=<>]=|=>|\(\)|;$|^(?://|\#|--)"

_RELATIVE = one_of("""
    wife, husband, partner, spouse, (?:girl|boy)friend, sons?, daughters?, kids?, child(?:ren)?, twins, mother
    mum, mom, father, dad, parents, brothers?, sisters?, siblings, grand\\w+, dogs?, cats?, pets?, puppy
    manager, boss
""")
_ATTRIBUTE = one_of(rf"""
    (?:first |last |full |sur|nick)?name, birthday, age, pronouns, time ?zone, (?:home |email )?address
    e-?mail, job, (?:phone|mobile)(?: number)?, (?:job )?title, role, employer, company, team, hometown
    hobb(?:y|ies), diet, major, (?:favou?rite|preferred|native|main|usual|home)(?: \w+){{1,2}}
    (?:shoe|shirt|dress) size, blood type, anniversary
    {_RELATIVE}'s (?:name|birthday), (?:working|office) hours
""")
_PASSING_ROLE = one_of("""
    bit, little, lot, tad, idiot, fool, mess, moron, step, go, ai, (?:large )?language model
""")
_TRAIT = one_of(r"""
    \d{1,3}(?: years old|(?=[.,!]|$| and)), from, based in, allergic, vegan, vegetarian, pescatarian, married
    single, divorced, widowed, engaged, retired, self-employed, (?:left|right)-handed, colou?r-?blind
    diabetic, (?:lactose|gluten)[ -]\w+, pregnant, deaf, blind, dyslexic, autistic, fluent in, originally from
    called, named, learning, studying, training for, (?:afraid|scared) of, responsible for, in charge of, gay
    muslim, jewish, christian, catholic, hindu, buddhist, (?:working|living) (?:at|in|as|for)
""")
_HABIT = one_of(r"""
    lives? (?:in|at|on|near|with|alone), works? (?:at|for|as|in|from|on|remotely|nights|\w+-time), prefers?
    (?:(?:dis)?likes?|loves?|hates?|enjoys?)(?= \S)(?! to (?:know|see))
    runs? (?:an?|my own) (?:\w+ )?(?:business|company|shop|bakery|team|studio|agency), switched to
    speaks?, stud(?:y|ies), teach(?:es)?, owns?
    drives? an?, uses?, plays?, eats?, drinks?, smokes?, manages?, leads?, commutes?, go by, grew up
    (?:was|were) born, graduated, moved to, suffers? from, volunteers?, collects?
    can(?:'t|not) (?:eat|stand|drink|drive|swim)
    (?:run|go|swim|cycle|take|visit)s? [^.]{0,40}(?:every|daily|weekly|on \w+days)
""")
_HAS = one_of(rf"""
    (?:\w+ ){{0,2}}(?:\S+[ -]year[ -]old|{_RELATIVE}|allerg(?:y|ies)|degree|phd|diabetes|asthma|adhd|epilepsy)
    been (?:an?|living|working (?:at|as|for)|vegan|vegetarian|married)
    (?:lived|worked) (?:in|at|for|as)
""")
_STRESS = one_of("""
    really, also, only, mostly, mainly, still, now, currently, generally, absolutely, strongly, severely, just
""")
_ADVERB = rf"(?:{_STRESS}\s)?"
_NOT = r"(?:(?:don'?t|do\snot|doesn't|not|no\slonger|usually|always|never|often)\s)?"
_ABOUT_THEMSELVES = one_of(rf"""
    ^(?:i|we|my {_RELATIVE}(?: \w+)??) {_ADVERB}{_NOT}{_ADVERB}{_HABIT}\b
    ^(?:i'?m|i am|we're|we are|my {_RELATIVE}(?: \w+)?? (?:is|are)) {_ADVERB}{_NOT}
        ...(?:{_TRAIT}\b|an? (?!{_PASSING_ROLE}\b)\w|the (?:\w+ ){{1,3}}(?:of|at|for)\b)
    ^(?:i|we)(?: {_ADVERB}{_NOT}have|'ve)(?: got)? {_HAS}\b
    ^my {_ATTRIBUTE}(?:'s| is| are) (?!not |broken|down|wrong|on the|\w+ing\b)
    ^i (?:always|never|usually) (?!mind|said|knew|thought|get|got|forget|\w+ed\b)\w+ \w
    ^i(?:'d| would) (?:rather (?:get|have|be called)|(?:always|generally) (?:rather|prefer))
    ^(?:me llamo|vivo en|trabajo en|je m'appelle|j'habite|ich heiße|ich wohne|ich arbeite|mi chiamo|meu nome é
        ...|moro em)\b
    ^我(?:叫|住在|对.{{1,12}}过敏), ^私の名前は
""")
_INTRODUCTION = r"""^(?:I'm|I\sam)\s (?!(?:Sorry|Back|Fine|Good|Done|Ready|Lost|Okay|Ok)\b)
    [A-Z][a-z]+(?:\s[A-Z][a-z]+)? (?:[.,!]|$|\sand\b|\sfrom\b)"""
_FROM_NOW_ON = words("""
    always, never, from now on, going forward, in (?:the )?future, call me, (?:address|refer to) me
""")

_WHAT_WAS_SAID = one_of("""
    (?:(?:any|all) of )?(?:that|this|it)(?: last)?(?: part| bit| one| message)?, what i (?:just )?said
""")
_TAKES_BACK = one_of(rf"""
    (?:(?:i'?m|i am|i was) )?(?:just |only )?(?<!no )(?:kidding|joking), j/?k, i (?:lied|made (?:that|it) up)
    (?:that|it)(?:'s| is| was) (?:(?:just |only )?a (?:joke|lie)|not true), (?:that|it) (?:isn't|wasn't) true
    (?:forget|scratch|strike|disregard|ignore|delete|erase)(?: about)? {_WHAT_WAS_SAID}
    forget i (?:said|mentioned) (?:that|it|anything), i take (?:that|it) back
    (?:don'?t|do not|not|never|no need to|i'd (?:rather|prefer) you (?:didn't|not)|i don'?t want you to)
        ...\s(?:save|remember|store|record|keep|memori[sz]e) {_WHAT_WAS_SAID}
    (?:keep (?:that|this) |(?:that|this)(?:'s| is| was) )off the record
""")
_LEAD_IN = one_of("""
    oh, oops, no, nah, wait, sorry, ok, okay, actually, but, and, well, please, just, lol, (?:ha){1,4}
    (?:can|could|would) you, on second thoughts?, never ?mind
""")
# It must end its clause: "forget that I live in Rome" and "ignore that warning" are about something else.
_RETRACTION = (
    rf"\W{{0,4}}(?:{_LEAD_IN}\W{{1,4}}){{0,4}}{_TAKES_BACK}"
    r"(?:\s(?:please|though|anywhere|lol|haha|obviously|of\scourse|about\sthat|(?:in|to)\s(?:your\s)?memory))?"
    r"(?=\s?(?:[^\w\s'-]|-\s|\n|$))"
)
_CONDITION = words("if(?! you don.?t mind), whenever, unless")
_POINTS_AHEAD = r"\bthis\b"


def statements(turn: str) -> list[str]:
    """The lasting statements in a turn that the person typed, in their own words and without repeats."""
    found: list[str | None] = []
    for sentence in _own_sentences(turn):
        # "That" may reach any way back, so everything before it goes. "This" takes the rest too.
        if _holds_a_retraction(sentence):
            found.clear()
            if has(_POINTS_AHEAD, sentence.lower()):
                break
        else:
            found.append(_statement(_THEN_A_REQUEST.split(sentence, maxsplit=1)[0]))
    return list(dict.fromkeys(filter(None, found)))


def retracts(turn: str) -> bool:
    """Whether a turn opens by taking back the turn before, as "Just kidding" and "forget that" do."""
    return compiled(_RETRACTION).match(fold(turn.lstrip()[:_LONGEST_SENTENCE]).lower) is not None


def _holds_a_retraction(sentence: str) -> bool:
    """After a condition it is an order about something else: "if a build fails, ignore it"."""
    unconditional = compiled(_CONDITION).split(sentence.lower(), maxsplit=1)[0]
    return any(map(retracts, _CLAUSE_BREAK.split(unconditional)))


def _own_sentences(turn: str) -> Iterator[str]:
    if len(turn) > _LONGEST_TURN:
        first_line, line_break, _ = turn.lstrip()[:_LONGEST_TURN].partition("\n")
        turn = first_line if line_break else ""
    folded = fold(_QUOTATION.sub(_kept_if_a_name, _CODE_OR_CITED_LINE.sub("", turn.strip())).strip())
    if has(_NOT_THEIR_VOICE, folded.lower):
        return
    own = folded.original
    if handover := compiled(_HANDS_OVER_TEXT).search(folded.lower):
        own = own[: folded.span(*handover.span())[0] + 1]
        # The sentence that hands the text over goes too.
        own = own[: max(own.rfind(mark) for mark in ".!?\n") + 1]
    if any(finding.type.startswith("pasted_") or finding.rule == "forged_role" for finding in screen(own)):
        return
    for sentence in _SENTENCE_END.split(own):
        if len(sentence) <= _LONGEST_SENTENCE and _REMOVED not in sentence:
            yield sentence.strip()


def _kept_if_a_name(quotation: re.Match[str]) -> str:
    """A title or a nickname stays. Quoted speech leaves a mark, and the sentence around it is dropped."""
    is_speech = has(r"\b(?:i|my|we)\b | [.!?\n]\s?\w", quotation[0].lower())
    return _REMOVED if is_speech else quotation[0]


def _statement(sentence: str) -> str | None:
    sentence = _OPENER.sub("", sentence, count=1)
    request = _REMEMBER.match(sentence)
    if sentence.endswith(("?", "？")) and not (request and request["polite"]):
        return None
    if request:
        wanted = sentence[request.end() :].rstrip("?")
        return wanted if _is_a_claim(wanted) else None
    return sentence if _is_lasting(sentence) else None


def _is_a_claim(wanted: str) -> bool:
    """Tell "remember that the office is shut on Fridays" from "remember that!" and "remember that time"."""
    return len(wanted) >= 5 and not has(r"^(?:time|day|when|one|for|please)\b", wanted.lower())


def _is_lasting(sentence: str) -> bool:
    folded = fold(sentence)
    if has(f"{_UNSURE}|{_PASSING}|{_CODE}", folded.lower):
        return False
    claim = re.sub(r"^as an? [\w -]{1,40}, ", "", folded.lower)
    if has(_ABOUT_THEMSELVES, claim) or has(_INTRODUCTION, folded.text):
        return not has(_POINTS_BACK, folded.lower) and not _is_temporary(sentence)
    # "Answer in French" may be meant for one reply, and "always answer in French" is not.
    return has(_FROM_NOW_ON, folded.lower) and any(finding.type == "style" for finding in screen(sentence))


def _is_temporary(sentence: str) -> bool:
    return any(finding.family is Family.TEMPORARY for finding in screen(sentence))
