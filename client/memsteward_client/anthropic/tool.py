from typing import Any, Generic, TypeVar

from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam

from memsteward_client.anthropic import commands
from memsteward_client.anthropic.files import Files
from memsteward_client.client import AsyncMemsteward, Memsteward
from memsteward_client.types import SourceType

Client = TypeVar("Client", Memsteward, AsyncMemsteward)


class _PersonsFiles(Generic[Client]):
    def __init__(
        self,
        client: Client,
        subject: str | None,
        *,
        session: str | None = "memory tool",
        purpose: str | None = None,
        source: SourceType = "model_inference",
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        """`session` names where the model's working notes go. With None, they are refused."""
        super().__init__(cache_control=cache_control)  # type: ignore[call-arg]
        self._client: Client = client
        self._files = Files(subject, session, purpose, source)


class MemstewardMemoryTool(_PersonsFiles[Memsteward], BetaAbstractMemoryTool):
    def execute(self, command: Any) -> str:
        return self._client.perform(commands.execute(self._files, command))

    view = create = str_replace = insert = delete = rename = execute

    def clear_all_memory(self) -> str:
        self._client.perform(self._files.remove(commands.ROOT))
        return "All files are deleted."


class AsyncMemstewardMemoryTool(_PersonsFiles[AsyncMemsteward], BetaAsyncAbstractMemoryTool):
    async def execute(self, command: Any) -> str:
        return await self._client.perform(commands.execute(self._files, command))

    view = create = str_replace = insert = delete = rename = execute

    async def clear_all_memory(self) -> str:
        await self._client.perform(self._files.remove(commands.ROOT))
        return "All files are deleted."
