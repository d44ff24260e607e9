"""A limit on each key's requests. They are counted in Redis, or in each process while there is none."""

import logging
import threading
import time
from dataclasses import dataclass
from functools import cache
from typing import Any

from cachetools import LRUCache
from django.conf import settings
from limits import RateLimitItemPerMinute
from limits.storage import RedisStorage
from limits.strategies import FixedWindowRateLimiter
from redis import RedisError
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

logger = logging.getLogger(__name__)

_MINUTE = 60
_MOST_KEYS = 100_000
_REDIS_SECONDS = 0.25
_REST_SECONDS = 10  # after Redis has failed, so that requests do not each wait for it


@dataclass
class _Window:
    ends: float
    count: int = 0


class _Counters:
    def __init__(self, redis_url: str) -> None:
        timeouts: dict[str, Any] = {
            "socket_connect_timeout": _REDIS_SECONDS,
            "socket_timeout": _REDIS_SECONDS,
        }
        self._shared = FixedWindowRateLimiter(RedisStorage(redis_url, **timeouts)) if redis_url else None
        self._next_try = 0.0
        # Not the library's storage in memory, which starts a thread for most requests.
        self._windows: LRUCache[str, _Window] = LRUCache(_MOST_KEYS)
        self._lock = threading.Lock()

    def wait_for(self, name: str) -> float:
        """Count a request. Return the seconds until it would be allowed: zero if it is."""
        if self._shared and time.monotonic() >= self._next_try:
            try:
                return _wait(self._shared, name)
            except RedisError as error:
                logger.warning("Redis failed (%s); this process counts requests", type(error).__name__)
                self._next_try = time.monotonic() + _REST_SECONDS
        name = f"{name}/{settings.RATE_LIMIT}"  # as in Redis
        with self._lock:
            window = self._windows.get(name)
            if window is None or window.ends <= time.time():
                window = self._windows[name] = _Window(time.time() + _MINUTE)
            window.count += 1
            return 0 if window.count <= settings.RATE_LIMIT else _until(window.ends)


def _wait(limiter: FixedWindowRateLimiter, name: str) -> float:
    limit = RateLimitItemPerMinute(settings.RATE_LIMIT)
    return 0 if limiter.hit(limit, name) else _until(limiter.get_window_stats(limit, name).reset_time)


def _until(moment: float) -> float:
    return max(moment - time.time(), 1)


_counters = cache(_Counters)


class PerKey(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        self._wait = _counters(settings.REDIS_URL).wait_for(str(request.user.key_id))  # type: ignore[union-attr]
        return not self._wait

    def wait(self) -> float:
        return self._wait
