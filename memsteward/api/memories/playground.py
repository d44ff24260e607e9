from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from governance.vocabulary import Scope, Sensitivity
from memories.admission.drafts import Draft
from memories.admission.playground import try_out
from memories.content import Content
from memories.vocabulary import Kind, Outcome
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import NO_EFFECT, Call, endpoint
from memsteward.api.memories import shapes
from memsteward.web.strict import Integer


class TrialRequest(shapes.NewMemory):
    policy_version = Integer(
        **shapes.optional(min_value=1, help_text="For staff: try a draft, or an earlier version")
    )
    subject = team = application = derived_from = None  # type: ignore[assignment]


class TrialSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField(Outcome.values, source="verdict.outcome")
    reasons = shapes.ReasonSerializer(many=True, source="verdict.reasons")
    text = serializers.CharField(
        source="kept_text", allow_null=True, help_text="As it would be kept, if it would"
    )
    kind = serializers.ChoiceField(Kind.values)
    standing = serializers.BooleanField()
    sensitivity = serializers.ChoiceField(Sensitivity.values)
    retention_days = serializers.IntegerField(source="life.days")
    policy_version = serializers.IntegerField()


class Playground(ApiView):
    @endpoint(
        "Try admission",
        needs=[Permission.MEMORIES_WRITE, Permission.SHARED_READ],
        body=TrialRequest,
        replies={200: TrialSerializer},
        retry=NO_EFFECT,
    )
    def post(self, call: Call) -> Response:
        """Gives the decision for a person who has made no choices. Nothing is stored."""
        scope, purpose, version = (
            call.body.pop(name, None) for name in ("scope", "purpose", "policy_version")
        )
        draft = Draft(Content(call.body["text"])).changed(**shapes.changes_in(call.body))
        return Response(
            TrialSerializer(try_out(self.actor, draft, Scope(scope or Scope.USER), purpose, version)).data
        )
