"""A change takes the run as you last read it, and raises `Conflict` if another process has moved it on."""

from typing import Any, Literal, TypedDict, Unpack

from memsteward_client.plans import Pages, Plan, Request, ask, given, route
from memsteward_client.state_types import ListedRun, Run, RunStatus


class RunDetails(TypedDict, total=False):
    subject: str | None  # the person whom it is for, and with whom it is erased
    purpose: str | None  # the person's no to it stops the run; by default, as for a memory
    actor: str | None  # who asked; by default, the subject
    resource: str | None
    external_id: str | None  # your engine's id, such as Temporal's workflow id
    checkpoint: Any
    timeout_seconds: int | None
    max_retries: int | None
    correlation_id: str | None


class RunChange(TypedDict, total=False):
    status: RunStatus
    checkpoint: Any
    result: Any
    error: str | None
    timeout_seconds: int


class StepDetails(TypedDict, total=False):
    status: Literal["running", "completed", "failed"]  # completed by default
    output: Any
    error: str | None
    compensation: Any  # whatever tells you how to undo it
    checkpoint: Any


def start_run(workflow: str, **details: Unpack[RunDetails]) -> Plan[Run]:
    """Start a run, or take up the one that has this `external_id`."""
    return ask(Run, Request("POST", "runs", given(workflow=workflow, **details)))


def run(run_id: str) -> Plan[Run]:
    return ask(Run, Request("GET", route("runs", run_id)))


def runs(
    *, subject: str | None = None, status: RunStatus | None = None, external_id: str | None = None
) -> Pages[ListedRun]:
    query = {"subject": subject, "status": status, "external_id": external_id}
    return Pages(ListedRun, Request("GET", "runs", query=query))


def report_step(run: ListedRun, name: str, **details: Unpack[StepDetails]) -> Plan[Run]:
    body = {"version": run.version, "name": name, **details}
    return ask(Run, Request("POST", route("runs", run.id, "steps"), body))


def change_run(run: ListedRun, **change: Unpack[RunChange]) -> Plan[Run]:
    return ask(Run, Request("PATCH", route("runs", run.id), {"version": run.version, **change}))


def cancel_run(run_id: str) -> Plan[Run]:
    """Its `compensations` then say what to undo, in order."""
    return ask(Run, Request("POST", route("runs", run_id, "cancel")))


def report_compensation(run_id: str, step: str, *, error: str | None = None) -> Plan[Run]:
    """Report that a step has been undone or, with `error`, that this failed."""
    body = given(step=step, error=error, status=None if error is None else "failed")
    return ask(Run, Request("POST", route("runs", run_id, "compensations"), body))
