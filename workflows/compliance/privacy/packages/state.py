"""Conversations, tasks and saved states, put together for a reader. The JSON has their stored rows."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from heapq import merge
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from governance.models import Agent
from workflows.compliance.privacy.packages import checkpoints
from workflows.compliance.privacy.packages.sections import Entry, Section
from workflows.models.runs import Approval, Run, Step, ToolCall
from workflows.models.sessions import Session, SessionValue, Turn
from workflows.models.threads import Thread, ThreadCheckpoint, ThreadPart, ThreadWrite
from workflows.state.runs.access import as_it_stands

SHOWN = frozenset(
    {Session, Turn, SessionValue, Run, Step, Approval, ToolCall, Thread, ThreadCheckpoint, ThreadWrite}
)
_BATCH = 50  # a row can be as large as a checkpoint
_PLUMBING = ("__", "branch:", "start:")  # how LangGraph names the channels that steer a graph


def sections(subject_id: UUID) -> list[Section]:
    section = partial(Section, only_if_any=True, in_json=False)
    return [
        section(
            "conversations",
            _("Conversations"),
            _("What you and our assistants said, for as long as we keep it."),
            partial(_conversations, subject_id),
            "conversations",
        ),
        section(
            "tasks",
            _("Tasks"),
            _("What assistants did for you, step by step, and the tools that they used."),
            partial(_tasks, subject_id),
            "tasks",
        ),
        section(
            "saved_states",
            _("Saved conversations and tasks"),
            _("What assistants saved in order to carry on later. Each earlier state is in data.json."),
            partial(_threads, subject_id),
            "threads",
        ),
    ]


def _agents() -> dict[UUID, str]:
    return dict(Agent.objects.values_list("id", "name"))


def _conversations(subject_id: UUID) -> Iterator[Entry]:
    agents = _agents()
    for session in Session.objects.filter(subject_id=subject_id).order_by("created_at").iterator(_BATCH):
        yield {
            "session": session,
            "agent": agents.get(session.agent_id),
            "turns": Turn.objects.filter(session=session).order_by("position").iterator(_BATCH),
            "notes": SessionValue.objects.filter(session=session).order_by("created_at").iterator(_BATCH),
        }


def _tasks(subject_id: UUID) -> Iterator[Entry]:
    agents, calls = _agents(), ToolCall.objects.filter(subject_id=subject_id)
    runs = Run.objects.filter(subject_id=subject_id).order_by("created_at")
    for run in map(as_it_stands, runs.iterator(_BATCH)):
        yield {
            "run": run,
            "agent": agents.get(run.agent_id),
            "steps": run.steps.iterator(_BATCH),
            "approvals": run.approvals.select_related("review").iterator(_BATCH),
            "calls": calls.filter(run=run).iterator(_BATCH),
        }
    for call in calls.filter(run=None).iterator(_BATCH):
        yield {"agent": agents.get(call.agent_id), "calls": [call]}


def _threads(subject_id: UUID) -> Iterator[Entry]:
    agents = _agents()
    for thread in Thread.objects.filter(subject_id=subject_id).order_by("created_at").iterator(_BATCH):
        yield {"thread": thread, "agent": agents.get(thread.agent_id), **_contents(thread)}


def _contents(thread: Thread) -> Entry:
    """Each state repeats the messages so far, or drops old ones. So each is given once, from any state."""
    messages: dict[checkpoints.Message, None] = {}
    values: dict[str, Any] = {}
    problems: Counter[str] = Counter()
    for part in _parts(thread):
        decoded = checkpoints.decode(part.data)
        if decoded.problem:
            problems[decoded.problem] += 1
        for name, value in (decoded.values or {}).items():
            messages |= dict.fromkeys(checkpoints.messages_in(value))
            if not name.startswith(_PLUMBING) and not checkpoints.is_only_messages(value):
                values[name] = value
    return {
        "messages": _once_each(messages),
        "state": list(values.items()),
        "problems": list(problems.items()),
    }


def _parts(thread: Thread) -> Iterator[ThreadPart]:
    """A checkpoint comes before the results of the steps that followed it."""
    saved = ThreadCheckpoint.objects.filter(thread=thread).order_by("checkpoint").iterator(_BATCH)
    results = ThreadWrite.objects.filter(thread=thread).order_by("checkpoint", "created_at").iterator(_BATCH)
    return merge(saved, results, key=attrgetter("checkpoint"))


def _once_each(messages: Collection[checkpoints.Message]) -> list[checkpoints.Message]:
    """A message is saved once as it comes in, and again after the graph has given it an id."""
    with_ids = {replace(each, id="") for each in messages if each.id}
    return [each for each in messages if each.id or each not in with_ids]
