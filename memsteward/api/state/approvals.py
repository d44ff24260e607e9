from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance.actors import StaffActor
from governance.models import Review
from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, OnRetry, endpoint
from memsteward.api.memories.shapes import Metadata, optional
from memsteward.api.state.fields import Content, Text
from memsteward.api.state.run_shapes import ApprovalSerializer
from memsteward.web.strict import Integer, Object, String
from workflows.models.runs import Approval
from workflows.state.runs import access, approvals, deciding

_WRITE = [Permission.STATE_WRITE]


class ApprovalToRequest(Object):
    tool = String()
    resource = String()
    arguments = Metadata(**optional(help_text="Exactly as you will pass them to the tool"))
    note = String(**optional(help_text="Why, for the reviewer"))
    expires_in = Integer(
        **optional(
            min_value=1,
            max_value=int(approvals.LONGEST_LIFE.total_seconds()),
            help_text="Seconds in which to be decided and used; by default a day, and never past the timeout",
        )
    )


class ActionSerializer(serializers.Serializer[Approval]):
    status = serializers.ChoiceField(Approval.Status.values)
    run_id = serializers.UUIDField()
    workflow = serializers.CharField(source="run.workflow")
    agent_id = serializers.UUIDField(source="run.agent_id")
    subject = serializers.CharField(source="run.subject.external_id", allow_null=True)
    actor = Text(source="run.actor")
    tool = serializers.CharField()
    resource = Text()
    arguments = Content()
    note = Text()
    expires_at = serializers.DateTimeField()


def actions_behind(actor: StaffActor, reviews: Sequence[Review]) -> dict[UUID, Any]:
    return {
        review_id: ActionSerializer(approval, context={"mask": deciding.mask_for(actor, approval)}).data
        for review_id, approval in deciding.behind(reviews).items()
    }


def _one(view: ApiView, approval_id: UUID) -> Any:
    approval = approvals.access_approval(view.actor, approval_id)
    view.correlate(approval.run.correlation_id)
    return ApprovalSerializer(approval).data


_RETRY = OnRetry(lambda data: data["id"], _one)


class Approvals(ApiView):
    @endpoint(
        "Ask for approval of an action",
        needs=_WRITE,
        body=ApprovalToRequest,
        replies={200: ApprovalSerializer, 201: ApprovalSerializer},
        retry=_RETRY,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """Sets the run waiting. 200 with the approval that is pending or granted for this action already."""
        body = call.body
        act = approvals.Act(body["tool"], body["resource"], body.get("arguments") or {})
        life = timedelta(seconds=body.get("expires_in") or approvals.DEFAULT_LIFE.total_seconds())
        approval, is_new = approvals.request_approval(self.agent, id, act, body.get("note"), life)
        return Response(_one(self, approval.id), 201 if is_new else 200)


class OneApproval(ApiView):
    @endpoint("Read an approval’s status", needs=access.READERS, replies={200: ApprovalSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """Poll this. It holds no content, and leaves no event."""
        return Response(_one(self, id))


class WithdrawApproval(ApiView):
    @endpoint("Withdraw an approval", needs=_WRITE, replies={200: ApprovalSerializer}, retry=_RETRY)
    def post(self, call: Call, id: UUID) -> Response:
        approvals.withdraw_approval(self.agent, id)
        return Response(_one(self, id))
