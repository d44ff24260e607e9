"""What screening reports."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum


class Family(StrEnum):
    SECRET = "secret"
    IDENTIFIER = "personal_identifier"
    SPECIAL_CATEGORY = "special_category"
    CRIMINAL_OFFENCE = "criminal_offence"
    CHILD = "child"
    INSTRUCTION = "instruction"
    TEMPORARY = "temporary"
    PERMISSION = "permission"
    OWN_TERM = "own_term"
    UNSCREENED = "unscreened"  # the classifiers could not be loaded, so anything may be there


# What says something about a person that the law protects specially.
PROTECTED = frozenset({Family.SPECIAL_CATEGORY, Family.CRIMINAL_OFFENCE, Family.CHILD})


@dataclass(frozen=True)
class Finding:
    """A rule or a classifier that fired, and where. It holds no text, so it is safe to log and to show."""

    family: Family
    type: str
    rule: str
    start: int
    end: int
    confidence: float = 1.0  # a classifier's probability; a pattern either matches or does not


def without_overlaps(findings: Iterable[Finding]) -> list[Finding]:
    """Keep the first of any findings that overlap, so callers list their surest rules first."""
    taken: set[int] = set()
    kept = []
    for finding in findings:
        span = range(finding.start, finding.end)
        if taken.isdisjoint(span):
            taken.update(span)
            kept.append(finding)
    return in_order(kept)


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """Join findings that overlap into one that covers them all, named for whichever was listed first."""
    joined: list[tuple[int, Finding]] = []
    for rank, finding in sorted(enumerate(findings), key=lambda ranked: ranked[1].start):
        if joined and finding.start < joined[-1][1].end:
            last_rank, last = joined.pop()
            name = last if last_rank < rank else finding
            joined.append(
                (min(rank, last_rank), replace(name, start=last.start, end=max(last.end, finding.end)))
            )
        else:
            joined.append((rank, finding))
    return [finding for _, finding in joined]


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.start, finding.end))


def cut_out(text: str, within: Finding, findings: Iterable[Finding]) -> str:
    """Return what one finding covers, without what the others do."""
    covered = {position for each in findings for position in range(each.start, each.end)}
    return "".join(text[at] for at in range(within.start, within.end) if at not in covered)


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
