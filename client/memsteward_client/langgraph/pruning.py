"""The plans by which the saver copies threads and removes parts of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from langgraph.checkpoint.base import CheckpointTuple

from memsteward_client.langgraph.threads import Threads
from memsteward_client.plans import Plan, Request, given

_BATCH = 500


@dataclass(frozen=True)
class _Outline:
    """What pruning needs of a checkpoint. The whole of each would not fit in memory."""

    parent: str | None
    stored: frozenset[str]  # the channels whose values it has
    deltas: frozenset[str]  # those that are rebuilt from its ancestors' writes

    @classmethod
    def of(cls, saved: CheckpointTuple) -> "_Outline":
        return cls(
            saved.parent_config["configurable"]["checkpoint_id"] if saved.parent_config else None,
            frozenset(saved.checkpoint["channel_values"]),
            frozenset(saved.metadata.get("counters_since_delta_snapshot") or ()),
        )


def copy(threads: Threads, source: str, target: str) -> Plan[None]:
    yield Request(
        "POST", "threads/copy", given(thread=str(source), target=str(target), subject=threads.subject)
    )


def delete_runs(threads: Threads, run_ids: Sequence[str]) -> Plan[None]:
    for run_id in _several(run_ids, "run_ids"):
        yield Request("DELETE", "threads/checkpoints", query={"run": run_id, "subject": threads.subject})


def prune(threads: Threads, thread_ids: Sequence[str], strategy: str) -> Plan[None]:
    if strategy not in {"keep_latest", "delete"}:
        raise ValueError("The strategy is 'keep_latest' or 'delete'.")
    for thread_id in _several(thread_ids, "thread_ids"):
        yield from (
            threads.delete(thread_id, None) if strategy == "delete" else _keep_latest(threads, thread_id)
        )


def _several(ids: Sequence[str], name: str) -> list[str]:
    if isinstance(ids, str):
        raise TypeError(f"{name} is a list of ids. Each letter of a string would be taken for one.")
    return [str(each) for each in ids]


def _keep_latest(threads: Threads, thread_id: str) -> Plan[None]:
    """Name each checkpoint that is to go, so that one which is saved meanwhile stays."""
    cursor = yield from threads.start({"configurable": {"thread_id": thread_id}}, None)
    by_namespace: dict[str, dict[str, _Outline]] = {}
    subject = threads.subject
    while cursor.threads:
        found, cursor = yield from threads.read(cursor)
        for saved in found:
            where = saved.config["configurable"]
            by_namespace.setdefault(where["checkpoint_ns"], {})[where["checkpoint_id"]] = _Outline.of(saved)
            subject = where.get("subject")
    doomed = [
        {"namespace": f"/{namespace}", "checkpoint": checkpoint}
        for namespace, outlines in by_namespace.items()
        for checkpoint in sorted(outlines.keys() - _needed(outlines))
    ]
    for start in range(0, len(doomed), _BATCH):
        body = given(thread=thread_id, subject=subject, checkpoints=doomed[start : start + _BATCH])
        yield Request("POST", "threads/prune", body)


def _needed(outlines: dict[str, _Outline]) -> Iterator[str]:
    """Yield the latest, and its ancestors back to a snapshot of each `DeltaChannel`."""
    latest = max(outlines)
    checkpoint: str | None = latest
    missing = outlines[latest].deltas
    while checkpoint and checkpoint in outlines:
        yield checkpoint
        missing -= outlines[checkpoint].stored
        checkpoint = outlines[checkpoint].parent if missing else None
