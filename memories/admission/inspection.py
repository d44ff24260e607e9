"""Screens every field of a memory that carries content, and redacts what policy says to."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from governance.policy import Rules, Treatment
from memories import screening
from memories.content import Content
from memories.screening import Family, Finding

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

    def of(self, family: Family) -> list[Spot]:
        return [spot for spot in self.spots if spot.finding.family is family]


def inspect(content: Content, rules: Rules) -> Inspection:
    data = {
        "key": content.key,
        "source": content.source_ref,
        # A key can say what its value is, as "password" and "religion" do.
        "value": {content.key: content.value} if content.key and content.value is not None else content.value,
        "tags": list(content.tags),
        "metadata": content.metadata,
    }
    spots = [Spot("text", finding) for finding in screening.screen(content.text)]
    spots += [
        Spot(name, finding) for name, part in data.items() if part for finding in screening.screen_data(part)
    ]
    if content.key and len(content.text.split()) == 1:
        named = screening.screen_data({content.key: content.text})
        spots += [Spot("text", finding) for finding in named if finding.rule == "secret_field"]
    found = {spot.finding.type for spot in spots}
    redactable = [name for name in IDENTIFIERS if name in found and getattr(rules, name) == Treatment.REDACT]
    return Inspection(_redacted(content, spots, redactable) if redactable else content, tuple(spots))


def _redacted(content: Content, spots: list[Spot], types: Collection[str]) -> Content:
    """The key is left alone: two keys with the same mark in them would overwrite each other."""
    in_text = [spot.finding for spot in spots if spot.field == "text" and spot.finding.type in types]
    return replace(
        content,
        text=screening.redact(content.text, in_text),
        value=next(iter(screening.redact_data({content.key or "": content.value}, types).values())),
        tags=tuple(screening.redact_data(content.tags, types)),
        metadata=screening.redact_data(content.metadata, types),
        source_ref=screening.redact_data(content.source_ref, types),
    )
