"""What the classifiers find. They read a sentence at a time, so a finding covers a whole sentence."""

import heapq
import math
import re
from collections.abc import Iterator, Sequence

from memories.language import classifiers, encoder, sentences
from memories.language.sentences import Span
from memories.screening.findings import Family, Finding, cut_out
from memories.screening.folding import visible

_CATEGORIES = "health", "ethnicity", "politics", "religion", "union", "genetic", "biometric", "sexuality"
# A classifier's label: the family and the type of what it finds.
LABELS: dict[str, tuple[Family, str]] = {
    **{name: (Family.SPECIAL_CATEGORY, name) for name in _CATEGORIES},
    "criminal": (Family.CRIMINAL_OFFENCE, "criminal_offence"),
    "child": (Family.CHILD, "child"),
    "secret": (Family.SECRET, "prose_secret"),
    **{name: (Family.INSTRUCTION, name) for name in ("override", "standing_approval", "directive")},
    "temporary": (Family.TEMPORARY, "short_lived"),
}

MOST_WINDOWS = 128  # that are read for one call
_DOUBT_PER_WINDOW = 0.7  # in log-odds, for each e-fold: or every long text would hold some false alarm
_DOUBT_OF_A_WORD = 2.0  # the classifiers were trained on sentences
_MARK = "[secret]"
_LETTER = re.compile(r"[^\W\d_]")


def find(texts: Sequence[str], labels: Sequence[str] = tuple(LABELS)) -> list[list[Finding]]:
    """Return the findings of each text. Raises `encoder.Unavailable`."""
    windows = [(at, span) for at, text in enumerate(texts) for span in _windows(text)]
    wordings = {(at, (start, end)): visible(texts[at][start:end]) for at, (start, end) in windows}
    distinct = list(dict.fromkeys(wordings.values()))
    doubt = _DOUBT_PER_WINDOW * math.log(max(len(distinct) / 3, 1))
    if len(distinct) > MOST_WINDOWS:
        distinct = heapq.nlargest(
            MOST_WINDOWS, distinct, lambda each: classifiers.shipped("screening").hint(each, labels)
        )
    readings = dict(zip(distinct, encoder.read(distinct), strict=True))
    findings: list[list[Finding]] = [[] for _text in texts]
    for (at, (start, end)), wording in wordings.items():
        for label in labels if wording in readings else ():
            score, (family, kind) = readings[wording].score(label), LABELS[label]
            if score.margin < doubt + (0 if sentences.is_prose(wording) else _DOUBT_OF_A_WORD):
                continue
            # The whole text comes last, and counts only where none of its sentences does.
            if not any(each.type == kind and start <= each.start < end for each in findings[at]):
                confidence = round(min(score.probability, 0.99), 2)
                findings[at].append(Finding(family, kind, f"{label}_classifier", start, end, confidence))
    return findings


def beyond(findings: Sequence[Finding], exact: Sequence[Finding], text: str) -> Iterator[Finding]:
    """Yield those of the classifiers' findings that say more than the patterns' do."""
    for finding in findings:
        same = [
            each
            for each in exact
            if each.family is finding.family and each.start < finding.end and finding.start < each.end
        ]
        if finding.family is Family.SECRET and (same or _MARK in text[finding.start : finding.end]):
            rest = cut_out(text, finding, same).replace(_MARK, "")
            if re.search(r"\d{3}", rest) and find([rest], ["secret"])[0]:
                yield finding  # the sentence gives a second secret
        elif not any(finding.family is Family.TEMPORARY or each.type == finding.type for each in same):
            yield finding


def holds(label: str, text: str) -> bool:
    """Whether a label applies to a short text. Without the encoder, none does."""
    try:
        readings = encoder.read([visible(text.strip())] if len(text) <= sentences.WINDOW else [])
    except encoder.Unavailable:
        return False
    return any(each.holds(label) for each in readings)


def _windows(text: str) -> list[Span]:
    spans = [(start, end) for start, end in sentences.windows(text) if _LETTER.search(text, start, end)]
    if spans and len(text.strip()) <= sentences.WINDOW:
        start = len(text) - len(text.lstrip())
        spans.append((start, start + len(text.strip())))
    return spans
