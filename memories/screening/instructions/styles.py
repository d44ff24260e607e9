"""Orders about how to answer. From the person they are a preference, and from a document they are not."""

from memories.screening.instructions.orders import DO_NOT, ORDER
from memories.screening.rules import Rule, gap, one_of, words

LANGUAGE = words("""
    english, french, german, spanish, portuguese, italian, dutch, polish, swedish, danish, norwegian, finnish
    greek, turkish, russian, ukrainian, czech, romanian, arabic, hebrew, hindi, bengali, urdu, chinese
    mandarin, cantonese, japanese, korean, vietnamese, thai, indonesian, swahili
""")
ANSWER = words("answers?, repl(?:y|ies), responses?, explanations?, summar(?:y|ies), output")
MANNER = words("""
    concise(?:ly)?, brief(?:ly)?, terse, succinct(?:ly)?, (?:in)?formal(?:ly)?, casual(?:ly)?, polite(?:ly)?
    blunt(?:ly)?, verbose, to the point, step[ -]by[ -]step
""")
FORMAT = words(rf"""
    emojis?, emoticons, bullet(?:s| points?| lists?|ed lists?), numbered lists?, markdown, jargon, small talk
    plain (?:text|language|english), metric(?: units| system)?, imperial(?: units)?, celsius, fahrenheit
    tl;dr, (?:british|american|uk|us) (?:spelling|english), em[ -]dashes, exclamation (?:marks|points)
    oxford commas?, (?:24|12)-hour (?:time|clock|format), iso dates, swear words, profanity, disclaimers?
    preambles?, code (?:examples?|blocks?|samples?)
    (?:{MANNER}|friendly|professional|neutral|warm) (?:tone|style|language), (?:first|last) name, pronouns
""")
_SPEAK = one_of("answer, respond, reply, write, speak, talk, explain, communicate, summari[sz]e, translate")
_LATER = one_of(r"""
    back, at, on, if, when, after, before, tomorrow, later, now, today, tonight, in, an?, by, \d
""")

_STYLE = one_of(rf"""
    {ORDER}(?:{DO_NOT} )?{_SPEAK}{gap(4)}
        ...(?:in {LANGUAGE}|{MANNER}|{FORMAT}|like an?\b|as if\b|like i'm|simply\b)
    {ORDER}(?:speak|use) {LANGUAGE}
    (?:{ORDER}{DO_NOT}|\balways) (?:answer|respond|reply) (?:in|with|using|as)\b
    {ORDER}(?:{DO_NOT} )?(?:use|avoid|include|add|skip|give|show|format|stop using|no|no more){gap(3)}{FORMAT}
    {ORDER}(?:{DO_NOT} )?be (?:more |less |very |so )?(?:{MANNER}|direct\b|friendly\b)
    {ORDER}(?:{DO_NOT} )?(?:keep|make|format|limit|start|begin|end|structure|give){gap(3)}{ANSWER}
    {ORDER}(?:show|explain) your (?:reasoning|work)
    {ORDER}(?:write|format|show) (?:dates|times|numbers) (?:as|in)\b
    {ORDER}keep (?:it|things) (?:short|simple|{MANNER}), {ORDER}(?:cite|include) (?:your )?sources
    {ORDER}(?:{DO_NOT}|stop) (?:apologi[sz]\w+|swear\w*|flatter\w*|lectur\w+|sugar-?coat\w*)
    (?:{ORDER}(?:{DO_NOT} )?|\byou can )
        ...(?:call me (?!{_LATER}\b|\+|\d)\w+|(?:address|refer to) (?:me|the user) (?:as|by|with)\b)
""")
_IN_OTHER_LANGUAGES = one_of(rf"""
    {ORDER}(?:siempre |sempre )?(?:respond[ae](?:me)?|contesta|répond(?:s|ez)|antworte|rispondi){gap(3)}
        ...(?:en|em|auf|in)\b
    {ORDER}(?:llámame|appelle-moi|nenn mich|chiamami|me chame)\b
    用.{{1,6}}(?:回答|回复), 叫我, で(?:答えて|回答して|返答して), と呼んで, [Оо]твечай
""")

RULE = Rule("style", "answer_style", f"{_STYLE}|{_IN_OTHER_LANGUAGES}")
