"""Keys, tokens, passwords and PINs."""

from memories.screening.findings import Family, Finding, merged
from memories.screening.folding import Folded, readings
from memories.screening.rules import apply
from memories.screening.secrets import key_formats, named_secrets


def find(folded: Folded) -> list[Finding]:
    findings: list[Finding] = []
    for text in readings(folded):
        findings += [*apply(Family.SECRET, key_formats.RULES, text), *named_secrets.find(text)]
    return merged(findings)
