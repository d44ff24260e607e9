"""What the calls on sessions, runs and context return."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

Role = Literal["user", "assistant", "tool", "system", "developer"]
Strategy = Literal["full", "window", "summary"]
RunStatus = Literal["pending", "running", "waiting", "failed", "completed", "cancelled"]


@dataclass(frozen=True, kw_only=True)
class Session:
    id: str
    subject: str
    name: str | None
    purpose: str
    clean: bool
    turns: int
    created_at: datetime
    expires_at: datetime
    ended_at: datetime | None
    extraction_id: str | None


@dataclass(frozen=True, kw_only=True)
class Turn:
    position: int
    role: Role
    content: str
    trimmed: bool
    redacted: bool
    item: Any
    tool: str | None
    ref: str | None
    citations: list[str] | None
    approval_id: str | None
    said_at: datetime


@dataclass(frozen=True, kw_only=True)
class Summary:
    text: str
    method: Literal["extractive", "model"]
    through: int  # the position of the last turn that it covers
    references: list[dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class History:
    summary: Summary | None
    turns: list[Turn]
    omitted: int


@dataclass(frozen=True, kw_only=True)
class Step:
    name: str
    status: str
    attempts: int
    output: Any
    error: str | None
    compensation: Any


@dataclass(frozen=True, kw_only=True)
class Compensation:
    step: str
    status: str
    compensation: Any
    error: str | None


@dataclass(frozen=True, kw_only=True)
class Approval:
    id: str
    run_id: str
    status: str  # only "approved" lets the action go ahead; only "pending" can still become that
    tool: str
    expires_at: datetime
    reviewer: str | None
    reason: str | None
    call_id: str | None  # the tool call that used it


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    id: str  # pass it to the tool as an idempotency key
    run_id: str | None
    tool: str
    status: str
    approval_id: str | None
    breach: str  # why it would have been refused, had it been announced first


@dataclass(frozen=True, kw_only=True)
class ListedRun:
    id: str
    workflow: str
    subject: str | None
    correlation_id: str
    status: RunStatus
    version: int
    current_step: str
    retries: int
    created_at: datetime
    timeout_at: datetime
    timed_out: bool
    finished_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class Run(ListedRun):
    actor: str | None
    resource: str | None
    external_id: str | None
    checkpoint: Any
    result: Any
    last_error: str | None
    completed_steps: list[str]
    steps: list[Step]
    approval_status: str | None
    approvals: list[Approval]
    calls: list[ToolCall]
    compensations: list[Compensation]  # once it has failed or been cancelled; the last step first


@dataclass(frozen=True, kw_only=True)
class Section:
    name: str
    text: str
    tokens: int
    items: list[dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Dropped:
    section: str
    reason: str
    count: int | None


@dataclass(frozen=True, kw_only=True)
class Context:
    text: str
    tokens: int
    trace_id: str | None  # None, with no text, where the client has carried on through an outage
    sections: list[Section]
    dropped: list[Dropped]
