from uuid import UUID

from django import forms
from rest_framework import serializers
from rest_framework.response import Response

from governance.actors import StaffActor
from governance.people.subjects import find_subject
from governance.permissions import Permission
from memories.lifecycle import blocks
from memories.models import Block
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint

_NEEDS = [Permission.CONSENTS_WRITE, Permission.SHARED_DELETE]


class BlockSerializer(serializers.Serializer[Block]):
    id = serializers.UUIDField()
    text = serializers.CharField(
        source="content.text", allow_null=True, help_text="Null for agents: it was forgotten"
    )
    cause = serializers.ChoiceField(Block.Cause.values)
    created_at = serializers.DateTimeField()


class Blocks(ApiView):
    @endpoint(
        "List what is not to be learned again",
        needs=_NEEDS,
        query={"subject": forms.CharField(required=False)},
        lists=BlockSerializer,
    )
    def get(self, call: Call) -> Response:
        """A host names the person. An admin gets those of the shared scopes."""
        if isinstance(self.actor, StaffActor):
            return call.query.page(blocks.visible_blocks(self.actor))
        return call.query.page(
            blocks.blocks_of(self.actor, find_subject(self.actor, call.query.get("subject") or "")),
            lambda rows: [
                {"id": row.id, "text": None, "cause": row.cause, "created_at": row.created_at} for row in rows
            ],
        )


class OneBlock(ApiView):
    @endpoint("Allow something to be learned again", needs=_NEEDS, replies={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        blocks.unblock(self.actor, id)
        return Response(status=204)
