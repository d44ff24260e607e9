"""Screens every field of a memory that carries content, and redacts what policy says to."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from governance.policy import Rules, Treatment
from memories import screening
from memories.admission import own_terms
from memories.content import Content
from memories.language import classifiers
from memories.screening import Family, Finding
from memories.screening.text import Blank

RELEASE = 2  # of the patterns: raise it when they find more
IDENTIFIERS = ("email", "phone", "ip_address", "card", "iban", "national_id")


@dataclass(frozen=True)
class Spot:
    """A finding, and the field that it is in."""

    field: str
    finding: Finding


@dataclass(frozen=True)
class Inspection:
    content: Content  # as it would be kept
    spots: tuple[Spot, ...]  # positions refer to what was sent

    @property
    def identifiers(self) -> set[str]:
        return {spot.finding.type for spot in self.of(Family.IDENTIFIER)}

    def of(self, family: Family) -> list[Spot]:
        return [spot for spot in self.spots if spot.finding.family is family]


def inspect(content: Content, rules: Rules) -> Inspection:
    blank = partial(own_terms.blank, rules.allowed_terms)
    data = {
        "key": content.key,
        "source": content.source_ref,
        # A key can say what its value is, as "password" and "religion" do.
        "value": {content.key: content.value} if content.key and content.value is not None else content.value,
        "tags": list(content.tags),
        "metadata": content.metadata,
    }
    spots = [Spot("text", finding) for finding in screening.screen(content.text, blank)]
    for name, part in data.items():
        spots += [Spot(name, finding) for finding in screening.screen_data(part, blank)] if part else []
    for name, part in {"text": content.text, **data}.items():
        spots += [Spot(name, finding) for finding in own_terms.find(part, rules)]
    if content.key and len(content.text.split()) == 1:
        named = screening.screen_data({content.key: content.text})
        spots += [Spot("text", finding) for finding in named if finding.rule == "secret_field"]
    found = {spot.finding.type for spot in spots}
    redactable = [name for name in IDENTIFIERS if name in found and getattr(rules, name) == Treatment.REDACT]
    return Inspection(_redacted(content, spots, redactable, blank) if redactable else content, tuple(spots))


@lru_cache(maxsize=256)
def edition(rules: Rules) -> str:
    """Name all that decides what `inspect` finds. What another edition screened is screened again."""
    terms = rules.refused_terms, rules.held_terms, rules.allowed_terms
    digest = hashlib.sha256(json.dumps(terms).encode()).hexdigest()[:12] if any(terms) else ""
    return f"{RELEASE}.{classifiers.release()}.{digest}".rstrip(".")


def _redacted(content: Content, spots: list[Spot], types: Collection[str], blank: Blank) -> Content:
    """The key is left alone: two keys with the same mark in them would overwrite each other."""
    in_text = [spot.finding for spot in spots if spot.field == "text" and spot.finding.type in types]
    redacted = partial(screening.redact_data, types=types, blank=blank)
    return replace(
        content,
        text=screening.redact(content.text, in_text),
        value=next(iter(redacted({content.key or "": content.value}).values())),
        tags=tuple(redacted(content.tags)),
        metadata=redacted(content.metadata),
        source_ref=redacted(content.source_ref),
    )
