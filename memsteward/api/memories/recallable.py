from typing import Any

from django import forms
from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from governance.vocabulary import Scope
from memories.recall.listing import Portion, list_recallable
from memories.recall.selection import Question
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.api.memories import shapes
from memsteward.api.memories.keyed import Conditions

_AS_IN_A_RECALL = "As in a recall"
_FILTERS: dict[str, forms.Field] = {
    "subject": forms.CharField(required=False, help_text="Needed unless the key is bound to one"),
    "purpose": forms.CharField(required=False, help_text="By default, the agent’s first"),
    "scope": forms.ChoiceField(required=False, choices=Scope.choices, help_text="By default, all"),
    "team": forms.CharField(required=False, help_text=_AS_IN_A_RECALL),
    "key_prefix": forms.CharField(required=False, help_text=_AS_IN_A_RECALL),
    "or_key_outside": forms.CharField(required=False, help_text=_AS_IN_A_RECALL),
    "value": Conditions(required=False, help_text="JSON: conditions, as in a recall"),
}
_PORTION: dict[str, forms.Field] = {
    "id": forms.UUIDField(required=False),
    "key": forms.CharField(required=False),
    "offset": forms.IntegerField(required=False, min_value=0, max_value=10**9),
    "limit": forms.IntegerField(required=False, min_value=1, max_value=500, help_text="By default, 50"),
}


class RecallableSerializer(serializers.Serializer[Any]):
    results = shapes.MemorySerializer(many=True, help_text="Fewer than `limit` means that there are no more")


def _given(call: Call, fields: dict[str, forms.Field]) -> dict[str, Any]:
    return {name: call.query.get(name) for name in fields if call.query.get(name)}


class RecallableMemories(ApiView):
    @endpoint(
        "List what a recall could supply",
        needs=[Permission.MEMORIES_READ],
        query=_FILTERS | _PORTION,
        replies={200: RecallableSerializer},
    )
    def get(self, call: Call) -> Response:
        """For one person. Those under `key_prefix` come first, then private ones, the latest first."""
        filters = _given(call, _FILTERS)
        scopes = [filters.pop("scope")] if "scope" in filters else []
        question = Question(query="", scope=scopes, **filters)
        memories = list_recallable(self.agent, question, Portion(**_given(call, _PORTION)))
        return Response({"results": shapes.present(memories)})
