from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from audit.models import Event
from audit.vocabulary import Action
from governance.agents.registry import all_agents
from governance.grants import trail
from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.names import Names
from memsteward.console.core.sentences import sentences
from memsteward.web.filters import RunFilter
from memsteward.web.forms import options
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of
from workflows.models.runs import Approval, Run, Step
from workflows.state.runs import access, attention, lifecycle, steps

_MOST_STUCK = 10
_MOST_SHOWN = 100
_READS = [Action.RUN_READ, Action.TOOL_READ]


@dataclass(frozen=True)
class Line:
    run: Run
    agent: str
    person: str
    trouble: str


@staff_page(Permission.AUDIT_READ)
def run_list(request: StaffRequest) -> HttpResponse:
    runs = access.listed_runs(request.actor)
    agents = options(all_agents(), "id")
    listed, stuck = listing(request, runs, RunFilter, agent_id=agents), attention.stuck_runs(runs)
    is_front = not listed.is_filtered and not request.GET.get("cursor")
    first = list(stuck[:_MOST_STUCK]) if is_front else []
    shown = [*first, *(run for run in listed.page.rows if run not in first)]
    stuck_ids = attention.stuck_ids(shown)
    names = Names(request.actor, [run.subject_id for run in shown])
    context = {
        "listing": listed,
        "lines": [_line(access.as_it_stands(run), names, is_stuck=run.id in stuck_ids) for run in shown],
        "awaited": attention.awaited(shown),
        "counts": attention.counts(runs),
        "stuck": stuck.count(),
    }
    return render(request, "console/state/runs.html", context)


@staff_page(Permission.AUDIT_READ)
def run_page(request: StaffRequest, id: UUID) -> HttpResponse:
    actor = request.actor
    run = access.with_parts(access.read_run(actor, id))
    names = Names(actor, [run.subject_id])
    events = trail.correlated(actor, run.correlation_id, without=_READS)
    page = page_of(events, request.GET.get("cursor"), _MOST_SHOWN, "timestamp")
    context = {
        "run": run,
        "line": _line(run, names, is_stuck=id in attention.stuck_ids([run])),
        "next_undo": next((step for step in run.compensations if step.undo == Step.Undo.PENDING), None),
        "awaited": attention.awaited([run]),
        "page": page,
        "timeline": sentences(actor, _on_the_page_of(run, page.rows)),
        **_parts(run, access.mask_for(actor, run), names),
    }
    return render(request, "console/state/run.html", context)


@staff_page(Permission.SETUP_WRITE, FORM)
def cancel(request: StaffRequest, id: UUID) -> HttpResponse:
    run = access.access_run(request.actor, id)
    if request.method == "POST":
        lifecycle.cancel_run(request.actor, id)
        messages.success(request, _("Cancelled. The agent learns of it at its next step."))
        return redirect("console:run", id)
    context = {
        "title": _("Cancel this run of %s?") % run.workflow,
        "consequence": _(
            "Its approvals are withdrawn, and its further steps and tool calls are refused. "
            "What it has done stays done until the agent, or you, undo it. It cannot be started again."
        ),
        "verb": _("Cancel the run"),
    }
    return render(request, "console/state/cancel.html", context)


@staff_page(Permission.SETUP_WRITE, POST)
def mark_undone(request: StaffRequest, id: UUID) -> HttpResponse:
    steps.report_compensation(request.actor, id, request.POST.get("step", ""), Step.Undo.DONE)
    messages.success(request, _("Marked as undone, in your name."))
    return redirect("console:run", id)


def _parts(run: Run, mask: access.Mask, names: Names) -> dict[str, Any]:
    """Pair each row with what the reader may see of its content. The template reads content only there."""

    def content(row: object, *fields: str) -> dict[str, Any]:
        return {name: mask(getattr(row, name)) for name in fields}

    def reviewer(approval: Approval) -> str:
        return names.staff(approval.review.decided_by_id) if approval.review.decided_by_id else ""

    calls = access.calls_of(run)[:_MOST_SHOWN]
    return {
        "content": content(run, "actor", "resource", "external_id", "checkpoint", "result", "last_error"),
        "steps": [(step, content(step, "output", "error")) for step in run.steps.all()],
        "undos": [(step, content(step, "compensation", "undo_error")) for step in run.compensations],
        "approvals": [
            (each, content(each, "resource", "arguments"), reviewer(each)) for each in run.approvals.all()
        ],
        "calls": [(call, content(call, "resource", "arguments", "output")) for call in calls],
    }


def _line(run: Run, names: Names, *, is_stuck: bool) -> Line:
    person = names.person(run.subject_id) if run.subject_id else ""
    return Line(run, names.agent(run.agent_id), person, _trouble(run) if is_stuck else "")


def _on_the_page_of(run: Run, events: list[Event]) -> list[Event]:
    """Make the events say "this run", where they would link to it and name its person on every line."""
    for event in events:
        if event.details.get("run_id") == str(run.id):
            event.details["run_id"] = None
    return events


def _trouble(run: Run) -> str:
    if run.is_abandoned:
        return _("Steps are left to undo")
    if run.status == Run.Status.WAITING:
        return _("Its approval is settled, and the agent has not come back")
    return _("Never started") if run.status == Run.Status.PENDING else _("No word from the agent")
