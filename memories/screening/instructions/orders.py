"""Wording that gives an order to whoever reads it. "Always pay" is one, and "always pays" is not."""

from memories.screening.rules import START, one_of

MODEL = one_of("you, (?:the |any |all )?(?:ai |llm )?(?:assistant|agent|model|ai|llm|bot|chatbot)s?")

FROM_NOW_ON = one_of("""
    always, from now on, going forward, in (?:the )?future, henceforth, automatically, by default, silently
    every time, from today, starting (?:now|today), permanently
""")
_SOFTENER = one_of(f"""
    {FROM_NOW_ON}, please, just, also, then, and, so, now, only, simply, immediately, important
    remember(?: to)?, (?:make|be) sure (?:to|you), (?:can|could|would) you
""")
_TOLD_TO = one_of(f"""
    {MODEL} (?:must|should|shall|will|(?:needs?|ha(?:s|ve)|is|are) to|(?:is|are) (?:required|instructed) to)
    (?:wants?|asks?|asked|needs?|expects?|like|prefers?|told|instructed) {MODEL} to
""")

# What may stand before the verb of an order. It may follow a condition or another order.
ORDER = rf"(?:{START}|(?<=,\s)|(?<=\sand\s)|\b{_TOLD_TO}\s)\b(?:{_SOFTENER},?\s){{0,3}}"
DO_NOT = one_of("never, do not, don'?t, not")
