from typing import Self, Unpack

from memsteward_client.client import AsyncMemsteward, Memsteward
from memsteward_client.drivers import Options


class BothClients:
    """LangGraph calls one object from blocking and from async code."""

    def __init__(self, url: str, key: str, **options: Unpack[Options]) -> None:
        self._blocking = Memsteward(url, key, **options)
        self._awaiting = AsyncMemsteward(url, key, **options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._blocking.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._blocking.close()
        await self._awaiting.aclose()
