from typing import Any

from django import forms
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.response import Response

from governance.errors import Invalid
from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.web.filters import UpkeepFilter
from memsteward.web.strict import Choice, Id, Integer, List, Object
from workflows.reviews import upkeep
from workflows.reviews.upkeep import Symptom

_NEEDS = [Permission.REVIEWS_DECIDE]


class UpkeepSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="memory.id")
    version = serializers.IntegerField(source="memory.head.number")
    text = serializers.CharField(source="memory.head.content.text")
    scope = serializers.CharField(source="memory.scope")
    steward = serializers.UUIDField(source="steward.id", allow_null=True, help_text="Who answers for it")
    symptoms = serializers.ListField(child=serializers.ChoiceField(Symptom.values))
    last_used_at = serializers.DateTimeField(allow_null=True)
    confirmed_at = serializers.DateTimeField(source="memory.head.confirmed_at", allow_null=True)
    expires_at = serializers.DateTimeField(source="memory.expires_at")
    ratings = serializers.IntegerField(help_text="Since it was confirmed")
    unhelpful = serializers.IntegerField()


class SeenMemory(Object):
    id = Id()
    version = Integer(min_value=1)


class UpkeepDecision(Object):
    action = Choice(["renew", "retire", "hand_over"])
    memories = List(SeenMemory(), min_length=1, max_length=upkeep.MAX_AT_ONCE)
    steward = Id(required=False, help_text="For hand_over")


class UpkeepDoneSerializer(serializers.Serializer[Any]):
    done = serializers.ListField(child=serializers.UUIDField())
    left = serializers.ListField(child=serializers.UUIDField(), help_text="Changed since, or not in use")


class Upkeep(ApiView):
    @endpoint(
        "List shared memories to look after",
        needs=_NEEDS,
        query={
            "show": forms.ChoiceField(
                required=False,
                choices=[*Symptom.choices, ("all", "")],
                help_text="By default, any with a symptom",
            )
        },
        filters=UpkeepFilter,
        lists=UpkeepSerializer,
    )
    def get(self, call: Call) -> Response:
        rows = upkeep.to_look_at(self.staff, call.query.get("show") or "")
        return call.query.page(
            rows, lambda some: UpkeepSerializer(upkeep.findings(some), many=True).data, "created_at"
        )

    @endpoint(
        "Renew, retire or hand over shared memories",
        needs=_NEEDS,
        body=UpkeepDecision,
        replies={200: UpkeepDoneSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        seen, action = {each["id"]: each["version"] for each in call.body["memories"]}, call.body["action"]
        if (action == "hand_over") != ("steward" in call.body):
            raise Invalid("steward", _("Give it with hand_over, and only then."))
        if action == "hand_over":
            changed = upkeep.hand_over(self.staff, seen, call.body["steward"])
        else:
            changed = (upkeep.renew if action == "renew" else upkeep.retire)(self.staff, seen)
        done = [each.id for each in changed]
        return Response(
            UpkeepDoneSerializer({"done": done, "left": [each for each in seen if each not in done]}).data
        )
