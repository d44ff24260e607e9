import json
from contextlib import suppress
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from memories.access import reading
from memories.access.loaders import snapshots_for
from memories.lifecycle import keyed
from memories.models import Memory
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.api.memories import shapes

_LOOKUP: dict[str, forms.Field] = {
    "subject": forms.CharField(required=False, help_text="Needed unless the key is bound to one"),
    "purpose": forms.CharField(required=False, help_text="By default, the agent’s first"),
    "key": forms.CharField(required=False),
    "prefix": forms.CharField(required=False, help_text="In place of `key`: how the keys start"),
}


class Conditions(forms.CharField):
    def clean(self, value: Any) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            if isinstance(conditions := json.loads(value), dict):
                return conditions
        raise forms.ValidationError(_("Give a JSON object."))


class DeletedKeysSerializer(serializers.Serializer[Any]):
    deleted = serializers.IntegerField()


def _lookup(call: Call) -> keyed.Lookup:
    return keyed.Lookup(**{name: call.query.get(name) for name in _LOOKUP})


class KeyedMemories(ApiView):
    @endpoint(
        "Find memories by key",
        needs=[Permission.MEMORIES_READ],
        query=_LOOKUP | {"value": Conditions(required=False, help_text="JSON: conditions, as in a recall")},
        lists=shapes.MemorySerializer,
    )
    def get(self, call: Call) -> Response:
        """Those of one person's private memories that the agent may read, the latest to change first."""

        def present(memories: list[Memory]) -> list[dict[str, Any]]:
            snapshots = snapshots_for(self.actor, memories)
            return shapes.present(reading.note_reading(self.actor, snapshots))

        memories = keyed.readable(self.agent, _lookup(call), call.query.get("value") or {})
        return call.query.page(memories, present, order="-updated_at")

    @endpoint(
        "Delete memories by key",
        needs=[Permission.MEMORIES_DELETE],
        query=_LOOKUP,
        replies={200: DeletedKeysSerializer},
    )
    def delete(self, call: Call) -> Response:
        """Also those that wait or are paused."""
        return Response({"deleted": keyed.delete_keyed(self.agent, _lookup(call))})
