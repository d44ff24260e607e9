"""The plans behind the saver. Each checkpoint is sent whole, as bytes that the server does not read."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_serializable_checkpoint_metadata,
    writes_sort_key,
)
from langgraph.checkpoint.serde.base import SerializerProtocol

from memsteward_client.errors import Conflict
from memsteward_client.langgraph.people import person_in
from memsteward_client.plans import Pages, Plan, Request, given

_PAGE = 20
# LangGraph saves a thread's first writes alongside its first checkpoint, and only that can start the thread.
_PAUSES_FOR_THE_THREAD = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)


@dataclass(frozen=True)
class _Thread:
    name: str
    subject: str | None


@dataclass(frozen=True)
class _Cursor:
    threads: list[_Thread]
    query: dict[str, Any] = field(default_factory=dict)
    past: str | None = None  # the last checkpoint that has been read of the first thread


@dataclass(frozen=True)
class Threads:
    serde: SerializerProtocol
    subject: str | None
    purpose: str | None = None

    def get(self, config: RunnableConfig) -> Plan[CheckpointTuple | None]:
        query = {"namespace": _namespace(config), "checkpoint": get_checkpoint_id(config) or None, "limit": 1}
        found, _rest = yield from self.read(_Cursor([self._thread(config)], query))
        return next(iter(found), None)

    def put(
        self, config: RunnableConfig, checkpoint: Checkpoint, metadata: CheckpointMetadata
    ) -> Plan[RunnableConfig]:
        thread, namespace = self._thread(config), _namespace(config)
        metadata = get_serializable_checkpoint_metadata(config, metadata)
        data, run = self._pack(checkpoint, self._pack(metadata)), metadata.get("run_id")
        body = given(thread=thread.name, subject=thread.subject, parent=get_checkpoint_id(config) or None)
        body |= given(purpose=self.purpose, run=str(run) if run else None)
        yield Request(
            "PUT",
            "threads/checkpoints",
            body | {"namespace": namespace, "checkpoint": checkpoint["id"], "data": data},
        )
        return _config(thread, namespace, checkpoint["id"])

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str
    ) -> Plan[None]:
        thread, slots = self._thread(config), []
        for position, (channel, value) in enumerate(writes):
            index = WRITES_IDX_MAP.get(channel, position)
            data = self._pack(value, [task_path, task_id, index, channel])
            slots.append({"slot": f"{task_id} {index}", "replace": index < 0, "data": data})
        body = given(thread=thread.name, subject=thread.subject, namespace=_namespace(config), writes=slots)
        request = Request("PUT", "threads/writes", body | {"checkpoint": get_checkpoint_id(config)})
        for pause in (*_PAUSES_FOR_THE_THREAD, None):
            try:
                yield request
                return
            except Conflict as conflict:
                if conflict.code != "no_thread" or pause is None:
                    raise
            yield pause

    def delete(self, thread_id: str, subject: str | None) -> Plan[None]:
        query = {"thread": str(thread_id), "subject": self.subject if subject is None else subject}
        yield Request("DELETE", "threads", query=query)

    def start(self, config: RunnableConfig | None, before: RunnableConfig | None) -> Plan[_Cursor]:
        configurable = config.get("configurable", {}) if config else {}
        query = {
            "namespace": _namespace(config)
            if config and configurable.get("checkpoint_ns") is not None
            else None,
            "checkpoint": configurable.get("checkpoint_id") or None,
            "before": get_checkpoint_id(before) if before else None,
            "limit": _PAGE,
        }
        if config and "thread_id" in configurable:
            return _Cursor([self._thread(config)], query)
        request = Request("GET", "threads", query={"subject": self._person(config)})
        return _Cursor((yield from Pages(_Thread, request).everything()), query)

    def read(self, cursor: _Cursor) -> Plan[tuple[Sequence[CheckpointTuple], _Cursor]]:
        thread, *others = cursor.threads
        query = cursor.query | given(thread=thread.name, subject=thread.subject, before=cursor.past)
        reply = yield Request("GET", "threads/checkpoints", query=query)
        found = [self._tuple(replace(thread, subject=reply["subject"]), each) for each in reply["results"]]
        if reply["more"]:
            return found, replace(cursor, past=reply["results"][-1]["checkpoint"])
        return found, _Cursor(others, cursor.query)

    def _tuple(self, thread: _Thread, saved: dict[str, Any]) -> CheckpointTuple:
        checkpoint, packed_metadata = self._unpack(saved["data"])
        writes = sorted(map(self._unpack, saved["writes"]), key=lambda write: writes_sort_key(*write[1][:3]))
        return CheckpointTuple(
            _config(thread, saved["namespace"], saved["checkpoint"]),
            checkpoint,
            self._unpack(packed_metadata)[0],
            _config(thread, saved["namespace"], saved["parent"]) if saved["parent"] else None,
            [(task_id, channel, value) for value, (_path, task_id, _index, channel) in writes],
        )

    def _thread(self, config: RunnableConfig) -> _Thread:
        return _Thread(str(config["configurable"]["thread_id"]), self._person(config))

    def _person(self, config: RunnableConfig | None) -> str | None:
        return person_in(config) if self.subject is None else self.subject

    def _pack(self, value: Any, label: Any = None) -> str:
        """One line of JSON, with the serializer's name for its format and the label, then the value."""
        kind, data = self.serde.dumps_typed(value)
        return base64.b64encode(json.dumps([kind, label]).encode() + b"\n" + data).decode()

    def _unpack(self, packed: str) -> tuple[Any, Any]:
        head, _newline, data = base64.b64decode(packed).partition(b"\n")
        kind, label = json.loads(head)
        return self.serde.loads_typed((kind, data)), label


def _namespace(config: RunnableConfig) -> str:
    """The root's own name is empty, which the API takes for a mistake."""
    return f"/{config['configurable'].get('checkpoint_ns') or ''}"


def _config(thread: _Thread, namespace: str, checkpoint_id: str) -> RunnableConfig:
    where = {"thread_id": thread.name, "checkpoint_ns": namespace[1:], "checkpoint_id": checkpoint_id}
    return {"configurable": where | given(subject=thread.subject)}
