from typing import Any
from uuid import UUID

from django import forms
from rest_framework.response import Response

from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, OnRetry, endpoint
from memsteward.api.state import run_shapes as shapes
from memsteward.api.state.fields import given
from memsteward.web.filters import RunFilter
from workflows.models.runs import Run
from workflows.state.runs import access, lifecycle, steps

_WRITE = [Permission.STATE_WRITE]
_STOP = [Permission.STATE_WRITE, Permission.SETUP_WRITE]


def _present(view: ApiView, run: Run) -> Any:
    view.correlate(run.correlation_id)
    return shapes.RunSerializer(
        access.with_parts(run), context={"mask": access.mask_for(view.actor, run)}
    ).data


_CHANGED: dict[str, Any] = {
    "replies": {200: shapes.RunSerializer},
    "retry": OnRetry(
        lambda data: data["id"], lambda view, run_id: _present(view, access.access_run(view.actor, run_id))
    ),
}


class Runs(ApiView):
    @endpoint(
        "List runs",
        needs=access.READERS,
        query={"subject": forms.CharField(required=False), "external_id": forms.CharField(required=False)},
        filters=RunFilter,
        lists=shapes.ListedRunSerializer,
    )
    def get(self, call: Call) -> Response:
        """Newest first. An agent gets its own."""
        runs = access.find_runs(self.actor, call.query.get("subject"), call.query.get("external_id"))
        return call.query.page(
            runs,
            lambda rows: shapes.ListedRunSerializer(list(map(access.as_it_stands, rows)), many=True).data,
        )

    @endpoint(
        "Start a run",
        needs=_WRITE,
        body=shapes.RunToStart,
        replies={200: shapes.RunSerializer, 201: shapes.RunSerializer},
        retry=_CHANGED["retry"],
    )
    def post(self, call: Call) -> Response:
        """200 with the run that has this `external_id` already: starting and resuming are one call."""
        self.correlate(call.body.pop("correlation_id", None))
        run, is_new = lifecycle.start_run(self.agent, lifecycle.NewRun(**given(call.body)))
        return Response(_present(self, run), 201 if is_new else 200)


class OneRun(ApiView):
    @endpoint("Read a run", needs=access.READERS, replies={200: shapes.RunSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """Staff get a person's content only under a grant. Its trail has its `correlation_id`."""
        return Response(_present(self, access.read_run(self.actor, id)))

    @endpoint("Change a run", needs=_WRITE, body=shapes.RunChange, replies={200: shapes.RunSerializer})
    def patch(self, call: Call, id: UUID) -> Response:
        """409 for a stale `version`, or a status that cannot follow. From failed to running is a retry."""
        version = call.body.pop("version")
        return Response(_present(self, lifecycle.change_run(self.agent, id, version, call.body)))


class Steps(ApiView):
    @endpoint("Report a step", needs=_WRITE, body=shapes.StepToReport, **_CHANGED)
    def post(self, call: Call, id: UUID) -> Response:
        """Sets the run running. Starting a step again counts as a retry; a completed one is a 409."""
        version = call.body.pop("version")
        report = steps.StepReport(**given(call.body))
        return Response(_present(self, steps.report_step(self.agent, id, version, report)))


class CancelRun(ApiView):
    @endpoint("Cancel a run", needs=_STOP, **_CHANGED)
    def post(self, call: Call, id: UUID) -> Response:
        """Withdraws its approvals. The reply's `compensations` are what to undo, in order."""
        return Response(_present(self, lifecycle.cancel_run(self.actor, id)))


class Compensations(ApiView):
    @endpoint("Report a compensation", needs=_STOP, body=shapes.CompensationToReport, **_CHANGED)
    def post(self, call: Call, id: UUID) -> Response:
        """Last step first. One that failed can be reported again."""
        return Response(_present(self, steps.report_compensation(self.actor, id, **call.body)))
