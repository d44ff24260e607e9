"""Turns a plan into HTTP requests and pauses: headers, retries, errors and outages. It does no I/O itself."""

import json
import logging
import random
import time
import uuid
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from itertools import count
from typing import Any, TypeVar

import httpx

from memsteward_client.errors import MemstewardError, NotFound, Unavailable, error_for
from memsteward_client.plans import Plan, Request, given

T = TypeVar("T")
Outcome = httpx.Response | httpx.RequestError
Steps = Generator[httpx.Request | float, Any, T]

logger = logging.getLogger("memsteward_client")

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 30.0  # a server that asks for more is taken to be down
RESPITE = 10.0  # for this long after a failure, a client that carries on does not try again
_NEVER_SENT = httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout
_parsed_url = lru_cache(maxsize=64)(httpx.URL)


@dataclass
class Exchange:
    url: str
    key: str = field(repr=False)
    timeout: float
    retries: int
    carry_on: bool
    correlation_id: str | None = None
    _down_until: float = 0.0

    def __post_init__(self) -> None:
        if not self.url.startswith(("http://", "https://")):
            raise ValueError("The URL starts with http:// or https://.")
        self.url = self.url.rstrip("/").removesuffix("/api/v1")
        self.key = (self.key or "").strip()
        if not (self.key and self.key.isascii() and self.key.isprintable()):
            raise ValueError("The key is empty, or holds characters that no key has.")

    def steps(self, plan: Plan[T]) -> Steps[T]:
        """Yield requests, for each of which an `Outcome` is sent back, and seconds to wait."""
        try:
            step = next(plan)
            while True:
                try:
                    reply = (yield from self._answer(step)) if isinstance(step, Request) else (yield step)
                except MemstewardError as error:
                    step = plan.throw(error)
                else:
                    step = plan.send(reply)
        except StopIteration as end:
            result: T = end.value
            return result

    def _answer(self, request: Request) -> Steps[Any]:
        if not self.carry_on or request.in_outage is None:
            return (yield from self._attempts(request, self.retries))
        reason = "It failed a moment ago."
        if time.monotonic() >= self._down_until:
            try:
                # Someone is waiting for an answer, which is better given without memory than late.
                return (yield from self._attempts(request, retries=0))
            except Unavailable as error:
                self._down_until, reason = time.monotonic() + RESPITE, error.detail
        logger.warning("Carrying on without %s /%s. %s", request.method, request.path, reason)
        return request.in_outage

    def _attempts(self, request: Request, retries: int) -> Steps[Any]:
        prepared, may_have_run = self._prepare(request), False
        for attempt in count():
            outcome = yield prepared
            try:
                return _read(outcome)
            except NotFound:
                if not (request.method == "DELETE" and may_have_run):
                    raise
                break  # the attempt whose answer was lost has deleted it
            except Unavailable:
                may_have_run |= not _was_turned_away(outcome)
                pause = _pause(outcome, attempt)
                # A PATCH takes no idempotency key, so sending it again could undo someone's later change.
                if (
                    attempt >= retries
                    or pause > LONGEST_PAUSE
                    or (may_have_run and request.method == "PATCH")
                ):
                    raise
            yield pause
        return None

    def _prepare(self, request: Request) -> httpx.Request:
        headers = {"Authorization": f"Bearer {self.key}", "User-Agent": "memsteward-client"}
        if request.body is not None:
            headers["Content-Type"] = "application/json"
        if request.method == "POST" and not request.repeatable:
            headers["Idempotency-Key"] = request.idempotency_key or uuid.uuid4().hex
        if self.correlation_id:
            headers["X-Correlation-ID"] = self.correlation_id
        query = {
            name: _plain(value) if isinstance(value, datetime) else value
            for name, value in given(**request.query).items()
        }
        return httpx.Request(
            request.method,
            _parsed_url(f"{self.url}/api/v1/{request.path}"),
            params=query or None,
            headers=headers,
            content=None if request.body is None else _encode(request.body),
            extensions={"timeout": httpx.Timeout(self.timeout).as_dict()},
        )


def _encode(body: Any) -> bytes:
    # A lone surrogate becomes its JSON escape, which the server refuses by its field's name.
    return json.dumps(body, default=_plain, ensure_ascii=False).encode(errors="backslashreplace")


def _plain(value: Any) -> str:
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            raise ValueError("A datetime needs its time zone.")
        return value.isoformat()
    if isinstance(value, uuid.UUID):
        return str(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")


def _read(outcome: Outcome) -> Any:
    if isinstance(outcome, httpx.RequestError):
        raise Unavailable(f"Memsteward could not be reached ({type(outcome).__name__}).") from outcome
    if outcome.status_code == httpx.codes.NO_CONTENT:
        return None
    try:
        data = outcome.json()
    except ValueError:
        data = None
    if outcome.is_success and data is not None:
        return data
    raise error_for(outcome.status_code, data if isinstance(data, dict) else {})


def _was_turned_away(outcome: Outcome) -> bool:
    if isinstance(outcome, httpx.Response):
        return outcome.status_code == httpx.codes.TOO_MANY_REQUESTS
    return isinstance(outcome, _NEVER_SENT)


def _pause(outcome: Outcome, attempt: int) -> float:
    asked = outcome.headers.get("Retry-After", "") if isinstance(outcome, httpx.Response) else ""
    if asked.isdecimal():
        return float(asked)
    with suppress(ValueError, TypeError):
        return max((parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds(), 0.0)
    return min(FIRST_PAUSE * 2.0**attempt, LONGEST_PAUSE) * random.uniform(0.5, 1)
