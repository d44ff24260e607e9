"""The correlation id of the request or job in hand, for log lines."""

from contextvars import ContextVar

current: ContextVar[str | None] = ContextVar("correlation_id", default=None)
