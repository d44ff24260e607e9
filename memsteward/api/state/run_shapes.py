from typing import Any
from uuid import UUID

from rest_framework import serializers

from memsteward.api.core.replies import ModelReply
from memsteward.api.memories.shapes import optional
from memsteward.api.state.fields import Content, Text
from memsteward.web.strict import Choice, Integer, Object, String
from workflows.models.runs import Approval, Run, Step, ToolCall
from workflows.state.runs.lifecycle import LONGEST_TIMEOUT

_TOKEN = "Up to 128 letters, digits and _ . : / -. The audit trail keeps it, so name no one"
_VERSION = "Of the run as you last read it; 409 if it has changed since"


def _timeout(help_text: str, **more: Any) -> Integer:
    longest = int(LONGEST_TIMEOUT.total_seconds())
    return Integer(required=False, min_value=1, max_value=longest, help_text=help_text, **more)


class RunToStart(Object):
    workflow = String(help_text=f"The kind of task. {_TOKEN}")
    subject = String(**optional(help_text="The person whom it is for, and with whom it is erased"))
    purpose = String(**optional(help_text="The person’s no to it stops the run. By default, as for a memory"))
    actor = String(
        **optional(help_text="Who asked, by your id of them or a staff email; by default `subject`")
    )
    resource = String(**optional())
    external_id = String(**optional(help_text="Your engine’s id, such as Temporal’s workflow id"))
    checkpoint = serializers.JSONField(**optional())
    timeout_seconds = _timeout("By default, 30 days", allow_null=True)
    max_retries = Integer(**optional(min_value=0, max_value=1000, help_text="In all; by default, 10"))
    correlation_id = String(**optional(help_text="Every event of the run carries it"))


class RunChange(Object):
    version = Integer(help_text=_VERSION)
    status = Choice(Run.Status.values, required=False)
    checkpoint = serializers.JSONField(**optional())
    result = serializers.JSONField(**optional())
    error = String(**optional())
    timeout_seconds = _timeout("From now")


class StepToReport(Object):
    version = Integer(help_text=_VERSION)
    name = String(help_text=f"Unique in the run. {_TOKEN}")
    status = Choice(Step.Status.values, **optional(help_text="By default, completed"))
    output = serializers.JSONField(**optional())
    error = String(**optional())
    compensation = serializers.JSONField(**optional(help_text="Whatever tells you how to undo it"))
    checkpoint = serializers.JSONField(**optional())


class CompensationToReport(Object):
    step = String()
    status = Choice([Step.Undo.DONE.value, Step.Undo.FAILED.value], default=Step.Undo.DONE.value)
    error = String(**optional())


class StepSerializer(serializers.Serializer[Step]):
    name = serializers.CharField()
    status = serializers.ChoiceField(Step.Status.values)
    attempts = serializers.IntegerField()
    output = Content()
    error = Text()
    compensation = Content()
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)


class CompensationSerializer(serializers.Serializer[Step]):
    step = serializers.CharField(source="name")
    status = serializers.ChoiceField(Step.Undo.values, source="undo")
    compensation = Content()
    error = Text(source="undo_error")


class ApprovalSerializer(serializers.Serializer[Approval]):
    id = serializers.UUIDField(help_text="Also that of its review")
    run_id = serializers.UUIDField()
    status = serializers.ChoiceField(Approval.Status.values)
    tool = serializers.CharField()
    digest = serializers.CharField(
        source="review.digest", help_text="Of the run, tool, resource and arguments"
    )
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()
    reviewer = serializers.UUIDField(source="review.decided_by_id", allow_null=True)
    reason = serializers.CharField(source="review.reason", allow_null=True, help_text="The reviewer’s")
    used_at = serializers.DateTimeField(allow_null=True)
    call_id = serializers.UUIDField(allow_null=True, help_text="The tool call that used it")


class ApprovalWithActionSerializer(ApprovalSerializer):
    resource = Text()
    arguments = Content()
    note = Text()


class CallSerializer(ModelReply[ToolCall]):
    id = serializers.UUIDField(help_text="Pass it to the tool as an idempotency key")
    breach = serializers.CharField(
        allow_blank=True, help_text="Why it would have been refused, had you asked"
    )

    class Meta:
        model = ToolCall
        fields = [
            *("id", "run_id", "tool", "status", "approval_id", "breach", "correlation_id", "created_at"),
            "finished_at",
        ]


class CallWithContentSerializer(CallSerializer):
    resource = Text()
    arguments = Content()
    output = Content()


class ListedRunSerializer(ModelReply[Run]):
    subject = serializers.CharField(source="subject.external_id", allow_null=True)

    class Meta:
        model = Run
        fields = [
            *("id", "workflow", "subject", "agent_id", "correlation_id", "status", "version"),
            *("current_step", "retries", "max_retries", "created_at", "updated_at", "timeout_at"),
            *("timed_out", "finished_at"),
        ]


class RunSerializer(ListedRunSerializer):
    actor = Text()
    resource = Text()
    external_id = Text()
    checkpoint = Content()
    redacted = serializers.BooleanField(help_text="A secret in the checkpoint was replaced with [secret]")
    result = Content()
    last_error = Text()
    completed_steps = serializers.SerializerMethodField()
    steps = StepSerializer(many=True)
    approval_status = serializers.SerializerMethodField(help_text="Of the latest approval")
    reviewer = serializers.SerializerMethodField(help_text="The staff member who decided it")
    approvals = ApprovalWithActionSerializer(many=True)
    calls = CallSerializer(many=True)
    compensations = CompensationSerializer(many=True, help_text="Once failed or cancelled; last step first")

    def get_completed_steps(self, run: Run) -> list[str]:
        return [step.name for step in run.steps.all() if step.status == Step.Status.COMPLETED]

    def get_approval_status(self, run: Run) -> str | None:
        return run.latest_approval.status if run.latest_approval else None

    def get_reviewer(self, run: Run) -> UUID | None:
        return run.latest_approval.review.decided_by_id if run.latest_approval else None
