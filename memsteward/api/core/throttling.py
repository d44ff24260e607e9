"""A limit on each key's requests. They are counted in Redis, or in each process while there is none."""

import logging
import time
from functools import cache
from typing import Any

from django.conf import settings
from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter
from redis import RedisError
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

logger = logging.getLogger(__name__)

_REDIS_SECONDS = 0.25
_REST_SECONDS = 10  # after Redis has failed, so that requests do not each wait for it


class _Counters:
    def __init__(self, redis_url: str) -> None:
        timeouts: dict[str, Any] = {
            "socket_connect_timeout": _REDIS_SECONDS,
            "socket_timeout": _REDIS_SECONDS,
        }
        self._local = FixedWindowRateLimiter(MemoryStorage())
        self._shared = FixedWindowRateLimiter(RedisStorage(redis_url, **timeouts)) if redis_url else None
        self._next_try = 0.0

    def wait_for(self, limit: RateLimitItem, name: str) -> float:
        """Count a request. Return the seconds until it would be allowed: zero if it is."""
        if self._shared and time.monotonic() >= self._next_try:
            try:
                return _wait(self._shared, limit, name)
            except RedisError as error:
                logger.warning("Redis failed (%s); this process counts requests", type(error).__name__)
                self._next_try = time.monotonic() + _REST_SECONDS
        return _wait(self._local, limit, name)


def _wait(limiter: FixedWindowRateLimiter, limit: RateLimitItem, name: str) -> float:
    if limiter.hit(limit, name):
        return 0
    return max(limiter.get_window_stats(limit, name).reset_time - time.time(), 1)


_counters = cache(_Counters)


class PerKey(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        limit, actor = RateLimitItemPerMinute(settings.RATE_LIMIT), request.user
        self._wait = _counters(settings.REDIS_URL).wait_for(limit, str(actor.key_id))  # type: ignore[union-attr]
        return not self._wait

    def wait(self) -> float:
        return self._wait
