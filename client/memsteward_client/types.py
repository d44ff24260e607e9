"""What the calls on memories return."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

Kind = Literal["preference", "fact", "procedure", "episode"]
Scope = Literal["user", "team", "application", "tenant", "global"]
Status = Literal["pending_review", "pending_consent", "active", "superseded", "rejected", "expired"]
SourceType = Literal[
    "user_statement", "user_setting", "trusted_system", "model_inference", "tool_output", "document", "import"
]
Outcome = Literal["stored", "duplicate", "pending_review", "pending_consent", "outdated", "unavailable"]


@dataclass(frozen=True, kw_only=True)
class Fault:
    field: str
    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Reason:
    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Source:
    type: str
    ref: str | None


@dataclass(frozen=True, kw_only=True)
class Wording:
    """Its text, key, value, tags and metadata are None where the key may not read them."""

    id: str
    version: int
    text: str | None
    kind: Kind
    key: str | None
    value: Any
    source: Source
    confidence: float
    verified: bool
    sensitivity: str
    standing: bool
    tags: list[str] | None
    metadata: dict[str, Any] | None
    observed_at: datetime
    expires_at: datetime
    derived_from: list[str]


@dataclass(frozen=True, kw_only=True)
class Version(Wording):
    state: Literal["pending", "current", "replaced", "rejected"]
    recorded_at: datetime


@dataclass(frozen=True, kw_only=True)
class Memory(Wording):
    status: Status
    restrictions: list[str]
    scope: Scope
    purpose: str
    created_at: datetime
    updated_at: datetime
    subject: str | None = None
    team: str | None = None


@dataclass(frozen=True, kw_only=True)
class Admission:
    """What became of a write. `memory` is None where it cannot be recalled yet."""

    outcome: Outcome
    reasons: list[Reason]
    memory_id: str | None = None
    memory: Memory | None = None


@dataclass(frozen=True, kw_only=True)
class Why:
    summary: str
    meaning: float
    keywords: float
    recency: float
    confidence: float


@dataclass(frozen=True, kw_only=True)
class Recalled(Memory):
    text: str
    score: float
    why: Why
    conflicts: list[str]
    outdated_by: str | None = None  # a newer memory that probably replaces it, and comes before it


@dataclass(frozen=True, kw_only=True)
class Recollection:
    trace_id: str | None
    results: list[Recalled]
    standing: list[Recalled]  # supplied whatever the query
    waiting: int  # items that wait for the person in the portal
    mode: Literal["hybrid", "keyword", "unavailable"]

    @property
    def memories(self) -> list[Recalled]:
        """All that belongs in the prompt."""
        return [*self.standing, *self.results]


@dataclass(frozen=True, kw_only=True)
class Supplied:
    id: str
    version: int
    text: str | None
    score: float
    why: Why
    used: bool | None


@dataclass(frozen=True, kw_only=True)
class LeftOut:
    id: str
    version: int
    reason: str


@dataclass(frozen=True, kw_only=True)
class Trace:
    id: str
    created_at: datetime
    purpose: str
    correlation_id: str
    answer_id: str | None
    query: str | None
    results: list[Supplied]
    standing: list[Supplied]
    left_out: list[LeftOut]
    rating: str | None = None  # helpful or unhelpful, once one has been reported


@dataclass(frozen=True, kw_only=True)
class Candidate:
    outcome: str
    reasons: list[str]
    memory_id: str | None


@dataclass(frozen=True, kw_only=True)
class Extraction:
    id: str | None
    status: Literal["pending", "completed", "unavailable"]
    results: list[Candidate]


@dataclass(frozen=True, kw_only=True)
class MemoryConflict:
    id: str
    kind: Literal["contradiction", "paraphrase"]
    memories: list[str]  # the older, then the newer
    created_at: datetime


@dataclass(frozen=True, kw_only=True)
class Consent:
    id: str
    purpose: str
    granted: bool
    categories: list[str]
    created_at: datetime


@dataclass(frozen=True, kw_only=True)
class PortalLink:
    url: str
    expires_at: datetime


@dataclass(frozen=True, kw_only=True)
class ErasureRequest:
    id: str
    status: Literal["received", "running", "waiting", "completed"]  # received: it waits for staff
    awaits_match: bool  # staff have to say who is meant

    @property
    def has_started(self) -> bool:
        return self.status != "received" and not self.awaits_match
