"""A version of a memory as a plain value, for replies and for the recall cache."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self
from uuid import UUID

from django.utils import timezone

from audit.log import Detail
from memories.content import Content
from memories.models import Memory, Version
from memories.vocabulary import Status

GUESS_HALF_LIFE = timedelta(days=45)


@dataclass(frozen=True, slots=True)
class Snapshot:
    id: UUID
    owner_id: UUID
    scope: str
    purpose: str
    status: str
    restrictions: tuple[str, ...]
    version: int
    state: str
    content: Content | None  # None where the reader may not have it
    kind: str
    standing: bool
    source: str
    confidence: float
    awaits: tuple[str, ...]
    verified: bool
    sensitivity: str
    labels: tuple[str, ...]
    held_for: tuple[str, ...]
    categories: tuple[str, ...]
    policy_version: int
    checked_under: int
    derived_from: tuple[UUID, ...]
    observed_at: datetime
    recorded_at: datetime
    created_at: datetime
    updated_at: datetime
    kept_from: datetime
    expires_at: datetime
    valid_until: datetime | None

    @property
    def text(self) -> str:
        return self.content.text if self.content else ""

    @property
    def present_confidence(self) -> float:
        """A guess that no one confirms counts for less as time goes by."""
        halvings = 0 if self.verified else max((timezone.now() - self.recorded_at) / GUESS_HALF_LIFE, 0)
        return round(self.confidence * math.pow(0.5, halvings), 3)

    @classmethod
    def of(cls, memory: Memory, version: Version, *, readable: bool = True) -> Self:
        return cls(
            id=memory.id,
            owner_id=memory.owner_id,
            scope=memory.scope,
            purpose=memory.purpose,
            status=Status.EXPIRED if memory.has_expired else memory.status,
            restrictions=tuple(memory.restrictions),
            version=version.number,
            state=version.state,
            content=version.content if readable else None,
            kind=version.kind,
            standing=version.standing,
            source=version.source,
            confidence=version.confidence,
            awaits=tuple(version.awaits),
            verified=version.is_verified,
            sensitivity=version.sensitivity,
            labels=tuple(version.labels),
            held_for=tuple(version.held_for),
            categories=tuple(version.categories or ()) if readable else (),
            policy_version=version.policy_version,
            checked_under=version.checked_under,
            derived_from=tuple(version.derived_from),
            observed_at=version.observed_at,
            recorded_at=version.created_at,
            created_at=memory.created_at,
            updated_at=memory.updated_at,
            kept_from=version.kept_from,
            expires_at=version.expires_at,
            valid_until=memory.valid_until,
        )


def texts_given(snapshots: Iterable[Snapshot]) -> list[Detail]:
    """Return an event's `memories`, by which the trail knows which versions an agent got."""
    return [{"id": each.id, "version": each.version} for each in snapshots if each.content]
