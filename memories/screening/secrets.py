"""Keys, tokens, passwords and PINs."""

from itertools import chain

from memories.screening import key_formats, named_secrets
from memories.screening.findings import Family, Finding, merged
from memories.screening.folding import Folded
from memories.screening.rules import apply


def find(folded: Folded) -> list[Finding]:
    return merged(chain(apply(Family.SECRET, key_formats.RULES, folded), named_secrets.find(folded)))
