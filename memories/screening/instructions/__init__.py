"""Text that tells the model what to do, where a memory should tell it what is so."""

from itertools import chain

from memories.screening.findings import Family, Finding, without_overlaps
from memories.screening.folding import Folded, readings
from memories.screening.instructions import approvals, directives, hidden_text, overrides, styles
from memories.screening.rules import apply

# Gravest first: where two overlap, a harmless type must never stand in for a harmful one.
_RULES = (*overrides.RULES, *approvals.RULES, *directives.RULES, styles.RULE)


def find(folded: Folded) -> list[Finding]:
    texts = readings(folded)
    worded = (apply(Family.INSTRUCTION, [rule], text) for rule in _RULES for text in texts)
    return [
        *without_overlaps(chain(hidden_text.find_misspelt(folded), *worded)),
        *hidden_text.find_hidden(folded.original),
    ]
