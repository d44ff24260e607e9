from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import READ_SETUP, WRITE_SETUP, Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.memories.shapes import Metadata, optional
from memsteward.api.state.run_shapes import CallSerializer, CallWithContentSerializer
from memsteward.web.strict import Choice, Id, Object, String
from workflows.models.runs import ToolCall, ToolRule
from workflows.state.runs import access, tool_calls, tool_rules
from workflows.state.runs.approvals import Act

_REPORT = [Permission.AUDIT_WRITE]


class ToolToCheck(Object):
    tool = String()
    run = Id(**optional())


class CallResult(Object):
    status = Choice([ToolCall.Status.SUCCEEDED.value, ToolCall.Status.FAILED.value])
    output = serializers.JSONField(**optional())


class CallToReport(ToolToCheck):
    subject = String(**optional(help_text="Whom it concerns, if it is in no run"))
    resource = String(**optional())
    arguments = Metadata(**optional())
    approval = Id(**optional(help_text="It is used up by this call"))
    undoes = String(**optional(help_text="The step that it compensates, in a failed or cancelled run"))
    result = CallResult(**optional(help_text="For a call that has been made already"))


class RuleToSet(Object):
    tool = String(help_text="A name, or the start of one and a *. Case does not count")
    effect = Choice(ToolRule.Effect.values)
    agent = String(**optional(help_text="A slug; by default, every agent"))
    team = String(**optional(help_text="Whose reviewers decide, beside admins"))


class VerdictSerializer(serializers.Serializer[tool_rules.Verdict]):
    decision = serializers.ChoiceField(ToolRule.Effect.values, source="effect")
    rule_id = serializers.UUIDField(allow_null=True)


class ToolRuleSerializer(serializers.Serializer[ToolRule]):
    id = serializers.UUIDField()
    tool = serializers.CharField()
    effect = serializers.ChoiceField(ToolRule.Effect.values)
    agent = serializers.CharField(source="agent.slug", allow_null=True)
    team = serializers.CharField(source="team.slug", allow_null=True)


def _present(view: ApiView, call: ToolCall) -> Any:
    view.correlate(call.correlation_id)
    return CallSerializer(call).data


class ToolChecks(ApiView):
    @endpoint(
        "Ask whether a tool may be used",
        needs=[Permission.AUDIT_WRITE, Permission.STATE_WRITE],
        body=ToolToCheck,
        replies={200: VerdictSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        verdict = tool_calls.check_tool(self.agent, call.body["tool"], call.body.get("run"))
        return Response(VerdictSerializer(verdict).data)


class ToolCalls(ApiView):
    @endpoint(
        "Announce a tool call",
        needs=_REPORT,
        body=CallToReport,
        replies={201: CallSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        """Make the call only after a 201. 403 if policy forbids it; 409 if its run or approval does not fit.

        A call that comes with its `result` has happened, so it is recorded even then, with a `breach`.
        """
        body = call.body
        new = tool_calls.NewCall(
            act=Act(body["tool"], body.get("resource"), body.get("arguments") or {}),
            run_id=body.get("run"),
            subject=body.get("subject"),
            approval_id=body.get("approval"),
            undoes=body.get("undoes"),
            outcome=tool_calls.Outcome(**body["result"]) if body.get("result") else None,
        )
        return Response(_present(self, tool_calls.report_call(self.agent, new)), 201)


class OneToolCall(ApiView):
    @endpoint("Read a tool call", needs=access.READERS, replies={200: CallWithContentSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        row = tool_calls.read_call(self.actor, id)
        return Response(
            CallWithContentSerializer(row, context={"mask": access.mask_for(self.actor, row)}).data
        )


class ToolResult(ApiView):
    @endpoint(
        "Report a tool’s result",
        needs=_REPORT,
        body=CallResult,
        replies={200: CallSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        outcome = tool_calls.Outcome(**call.body)
        return Response(_present(self, tool_calls.report_result(self.agent, id, outcome)))


class ToolRules(ApiView):
    @endpoint("List tool rules", needs=READ_SETUP, lists=ToolRuleSerializer)
    def get(self, call: Call) -> Response:
        """The rule that names a tool most closely wins, then an agent's own. A tool with none is allowed."""
        return call.query.page(tool_rules.visible_rules(self.actor))

    @endpoint("Set a tool rule", needs=WRITE_SETUP, body=RuleToSet, replies={200: ToolRuleSerializer})
    def put(self, call: Call) -> Response:
        """Replaces the rule for the same agent and tool."""
        return Response(ToolRuleSerializer(tool_rules.set_rule(self.actor, **call.body)).data)


class OneToolRule(ApiView):
    @endpoint("Remove a tool rule", needs=WRITE_SETUP, replies={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        tool_rules.remove_rule(self.actor, id)
        return Response(status=204)
