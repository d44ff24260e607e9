"""The two ways to carry out a plan, and the descriptors that make plans the methods of either."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from copy import copy
from dataclasses import replace
from functools import wraps
from http.cookiejar import CookieJar
from typing import Any, Generic, ParamSpec, Self, TypedDict, TypeVar, Unpack, overload

import httpx

from memsteward_client.exchange import Exchange, Outcome
from memsteward_client.plans import Pages, Plan

P = ParamSpec("P")
T = TypeVar("T")


class Options(TypedDict, total=False):
    timeout: float  # seconds for each attempt; 10 by default
    retries: int  # further attempts; 2 by default
    carry_on: bool  # in an outage, recall nothing and drop new memories instead of raising


class _NoCookies(CookieJar):
    """None is ever sent, and looking through each reply for them takes time."""

    def extract_cookies(self, response: Any, request: Any) -> None:
        pass


class Driver:
    def __init__(
        self, url: str, key: str, *, timeout: float = 10, retries: int = 2, carry_on: bool = False
    ) -> None:
        self._exchange = Exchange(url, key, timeout, retries, carry_on)

    def correlated(self, correlation_id: str) -> Self:
        """Return a client on the same connections whose calls share this id in the audit trail."""
        twin = copy(self)
        twin._exchange = replace(self._exchange, correlation_id=correlation_id)
        return twin


class Blocking(Driver):
    def __init__(
        self, url: str, key: str, *, http: httpx.Client | None = None, **options: Unpack[Options]
    ) -> None:
        super().__init__(url, key, **options)
        self._http, self._owns_http = http or httpx.Client(cookies=_NoCookies()), http is None

    def perform(self, plan: Plan[T]) -> T:
        steps, outcome = self._exchange.steps(plan), None
        while True:
            try:
                step = steps.send(outcome)
            except StopIteration as end:
                result: T = end.value
                return result
            if isinstance(step, httpx.Request):
                outcome = self._send(step)
            else:
                time.sleep(step)

    def iterate(self, pages: Pages[T] | None) -> Iterator[T]:
        while pages:
            items, pages = self.perform(pages.fetch())
            yield from items

    def _send(self, request: httpx.Request) -> Outcome:
        _add_defaults(request, self._http.headers)
        try:
            return self._http.send(request)
        except httpx.RequestError as error:
            return error

    def close(self) -> None:
        if self._owns_http:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Awaiting(Driver):
    def __init__(
        self, url: str, key: str, *, http: httpx.AsyncClient | None = None, **options: Unpack[Options]
    ) -> None:
        super().__init__(url, key, **options)
        self._given_http = http
        self._pools: dict[asyncio.AbstractEventLoop, httpx.AsyncClient] = {}

    async def perform(self, plan: Plan[T]) -> T:
        steps, outcome = self._exchange.steps(plan), None
        while True:
            try:
                step = steps.send(outcome)
            except StopIteration as end:
                result: T = end.value
                return result
            if isinstance(step, httpx.Request):
                outcome = await self._send(step)
            else:
                await asyncio.sleep(step)

    async def iterate(self, pages: Pages[T] | None) -> AsyncIterator[T]:
        while pages:
            items, pages = await self.perform(pages.fetch())
            for item in items:
                yield item

    async def _send(self, request: httpx.Request) -> Outcome:
        http = self._given_http or self._pool()
        _add_defaults(request, http.headers)
        try:
            return await http.send(request)
        except httpx.RequestError as error:
            return error

    def _pool(self) -> httpx.AsyncClient:
        """Connections belong to one event loop, and a client made at import can outlive several."""
        loop = asyncio.get_running_loop()
        if loop not in self._pools:
            for ended in [each for each in list(self._pools) if each.is_closed()]:
                self._pools.pop(ended, None)
            self._pools[loop] = httpx.AsyncClient(cookies=_NoCookies())
        return self._pools[loop]

    async def aclose(self) -> None:
        if pool := self._pools.pop(asyncio.get_running_loop(), None):
            await pool.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()


def _add_defaults(request: httpx.Request, defaults: httpx.Headers) -> None:
    given = {name.lower() for name, _value in request.headers.raw}
    missing = [(name, value) for name, value in defaults.raw if name.lower() not in given]
    request.headers = httpx.Headers([*request.headers.raw, *missing])


class Call(Generic[P, T]):
    """A method that returns the plan's result or, on the async client, a coroutine for it."""

    def __init__(self, plan: Callable[P, Plan[T]]) -> None:
        self._plan = plan

    @overload
    def __get__(self, client: None, owner: Any) -> Callable[P, Plan[T]]: ...
    @overload
    def __get__(self, client: Blocking, owner: Any) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: Awaiting, owner: Any) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: Any, owner: Any) -> Any:
        return self._plan if client is None else _bound(self._plan, client.perform)


class Listing(Generic[P, T]):
    """A method that returns an iterator, which fetches each page as it is reached."""

    def __init__(self, pages: Callable[P, Pages[T]]) -> None:
        self._pages = pages

    @overload
    def __get__(self, client: None, owner: Any) -> Callable[P, Pages[T]]: ...
    @overload
    def __get__(self, client: Blocking, owner: Any) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, client: Awaiting, owner: Any) -> Callable[P, AsyncIterator[T]]: ...
    def __get__(self, client: Any, owner: Any) -> Any:
        return self._pages if client is None else _bound(self._pages, client.iterate)


def _bound(describe: Callable[..., Any], carry_out: Callable[[Any], Any]) -> Callable[..., Any]:
    @wraps(describe)
    def method(*args: Any, **kwargs: Any) -> Any:
        return carry_out(describe(*args, **kwargs))

    return method
