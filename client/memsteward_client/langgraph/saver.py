from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import islice
from typing import Any, Unpack

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.checkpoint.serde.base import SerializerProtocol

from memsteward_client.drivers import Options
from memsteward_client.langgraph import pruning
from memsteward_client.langgraph.clients import BothClients
from memsteward_client.langgraph.threads import Threads


class MemstewardSaver(BothClients, BaseCheckpointSaver[int]):
    """Keeps a graph's checkpoints, encrypted, as a person's own: they are exported and erased with them.

    The person is `subject`, if given; else `subject` or `user_id` in the run's `configurable`; else the
    person whom the key is bound to. Their no to `purpose`, by default the agent's usual one, stops a thread.
    """

    def __init__(
        self,
        url: str,
        key: str,
        subject: str | None = None,
        *,
        purpose: str | None = None,
        serde: SerializerProtocol | None = None,
        **options: Unpack[Options],
    ) -> None:
        BothClients.__init__(self, url, key, **options)
        BaseCheckpointSaver.__init__(self, serde=serde)
        self._subject, self._purpose = subject, purpose

    @property
    def _threads(self) -> Threads:
        # LangGraph copies a saver to give it a stricter serializer.
        return Threads(self.serde, self._subject, self._purpose)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self._blocking.perform(self._threads.get(config))

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self._awaiting.perform(self._threads.get(config))

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return self._blocking.perform(self._threads.put(config, checkpoint, metadata))

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await self._awaiting.perform(self._threads.put(config, checkpoint, metadata))

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self._blocking.perform(self._threads.put_writes(config, writes, task_id, task_path))

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        await self._awaiting.perform(self._threads.put_writes(config, writes, task_id, task_path))

    def delete_thread(self, thread_id: str, subject: str | None = None) -> None:
        """`subject` is needed only where several people have a thread of this id."""
        self._blocking.perform(self._threads.delete(thread_id, subject))

    async def adelete_thread(self, thread_id: str, subject: str | None = None) -> None:
        await self._awaiting.perform(self._threads.delete(thread_id, subject))

    def copy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        self._blocking.perform(pruning.copy(self._threads, source_thread_id, target_thread_id))

    async def acopy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        await self._awaiting.perform(pruning.copy(self._threads, source_thread_id, target_thread_id))

    def prune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        self._blocking.perform(pruning.prune(self._threads, thread_ids, strategy))

    async def aprune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        await self._awaiting.perform(pruning.prune(self._threads, thread_ids, strategy))

    def delete_for_runs(self, run_ids: Sequence[str]) -> None:
        self._blocking.perform(pruning.delete_runs(self._threads, run_ids))

    async def adelete_for_runs(self, run_ids: Sequence[str]) -> None:
        await self._awaiting.perform(pruning.delete_runs(self._threads, run_ids))

    def _all(self, config: RunnableConfig | None, before: RunnableConfig | None) -> Iterator[CheckpointTuple]:
        cursor = self._blocking.perform(self._threads.start(config, before))
        while cursor.threads:
            found, cursor = self._blocking.perform(self._threads.read(cursor))
            yield from found

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        return islice((each for each in self._all(config, before) if _fits(each, filter)), limit)

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        cursor = await self._awaiting.perform(self._threads.start(config, before))
        while cursor.threads and limit != 0:
            found, cursor = await self._awaiting.perform(self._threads.read(cursor))
            for each in islice((each for each in found if _fits(each, filter)), limit):
                limit = None if limit is None else limit - 1
                yield each


def _fits(saved: CheckpointTuple, filter: dict[str, Any] | None) -> bool:
    return all(saved.metadata.get(name) == value for name, value in (filter or {}).items())
