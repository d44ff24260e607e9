"""Replace what was found with a mark that says what stood there."""

from collections.abc import Iterable

from memories.screening.findings import Family, Finding, merged


def redact(text: str, findings: Iterable[Finding]) -> str:
    """Findings that overlap leave one mark: that of a secret if there is one, or else of the longest."""
    ranked = sorted(findings, key=lambda found: (found.family is not Family.SECRET, found.start - found.end))
    pieces = []
    position = 0
    for finding in merged(ranked):
        mark = "secret" if finding.family is Family.SECRET else finding.type
        pieces += [text[position : finding.start], f"[{mark}]"]
        position = finding.end
    return "".join(pieces) + text[position:]
