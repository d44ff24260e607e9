"""One clause, taken apart into what the rules compare."""

import re
from dataclasses import dataclass

from memories.conflicts.detection.assignments import assignments
from memories.conflicts.detection.attributes import personal_attributes
from memories.conflicts.detection.choices import choices
from memories.conflicts.detection.opposites import take_opposites
from memories.conflicts.detection.quantities import Values, take_quantities
from memories.conflicts.detection.rephrasing import rephrase
from memories.conflicts.detection.subjects import VERBS, Subject
from memories.conflicts.detection.words import CONDITIONS, content, listed

_HEDGES = listed("might maybe perhaps possibly probably would could will sometimes occasionally rarely")
_PAST = re.compile(
    r"\b(?:used to|previously|formerly|once|ago|yesterday|last (?:week|month|year|night)|was|were|had|did)\b"
    r"|^(?:have )?(?:not )?(?:\w{2,}[^e\W]ed|went|ran|bought|got|took|saw|met|made|won|ate|spent|paid"
    r"|gave|left"
    r"|sold|read a|wrote|lost|found|flew|drove|sent|began)\b"
)
_ADJECTIVES = re.compile(r"(?:preferred|detailed|failed|shared|approved|expired|automated|closed) ")
_LASTING = re.compile(r"(?:was )?born |was promoted |grew up ")


@dataclass(frozen=True, repr=False)
class Statement:
    subject: Subject
    text: str  # in base forms, without the subject
    terms: tuple[str, ...]  # every stem that carries meaning
    frame: tuple[str, ...]  # the stems that are left without the quantities and the opposites
    quantities: Values
    sides: Values
    attributes: Values
    negated: bool
    holds_now: bool  # neither past nor a mere possibility

    @property
    def verb(self) -> str:
        """The verb of a personal statement, and nothing if it starts in another way."""
        first = self.text.removeprefix("not ").partition(" ")[0]
        return first if first in VERBS else ""


def read_statement(subject: Subject, text: str, capitalised: frozenset[str]) -> Statement:
    text = rephrase(text)
    words = text.split()
    negated = words.count("not") % 2 == 1
    hedged = not _HEDGES.isdisjoint(words)
    past = _PAST.search(text) and not _ADJECTIVES.match(text) and not _LASTING.match(text)
    quantities, rest = take_quantities(text)
    sides, rest = take_opposites(rest)
    certain = not (negated or hedged or "used to" in text or CONDITIONS.intersection(words))
    return Statement(
        subject=subject,
        text=text,
        terms=content(text),
        frame=content(rest),
        quantities=quantities,
        sides=sides,
        attributes=_attributes(subject, text, capitalised) if certain else {},
        negated=negated,
        holds_now=not hedged and not past,
    )


def _attributes(subject: Subject, text: str, capitalised: frozenset[str]) -> Values:
    found = personal_attributes(text, capitalised) or choices(text) or assignments(text, capitalised)
    if not found and subject.name and not subject.relative:
        return assignments(f"{subject.name} {text}", capitalised)
    return found
