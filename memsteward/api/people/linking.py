"""One person under several ids."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from governance.models import Alias
from governance.permissions import Permission
from governance.vocabulary import AliasType
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import NO_EFFECT, VERBATIM, Call, endpoint
from memsteward.web.strict import Choice, Integer, Object, String
from workflows.people import aliases, linking

_NEEDS = [Permission.SUBJECTS_LINK]


class NewAlias(Object):
    subject = String(help_text="The person’s id, or an alias that they have already")
    alias = String()
    type = Choice(AliasType.values, help_text="An email address is found in any case, a phone in any layout")


class MergePair(Object):
    subject = String(help_text="It becomes an alias")
    into = String()


class NewMerge(MergePair):
    may_delete = Integer(
        required=False, min_value=0, help_text="The preview’s `deleted`. With more, it is a 409"
    )


class AliasSerializer(serializers.Serializer[Alias]):
    id = serializers.UUIDField()
    alias = serializers.CharField(source="value")
    type = serializers.ChoiceField(AliasType.values)
    created_at = serializers.DateTimeField()


class AddedAliasSerializer(AliasSerializer):
    subject = serializers.CharField(source="subject.external_id")
    subject_id = serializers.UUIDField()


class MergeSerializer(serializers.Serializer[Any]):
    subject = serializers.CharField(allow_null=True, help_text="The id that the person has afterwards")
    subject_id = serializers.UUIDField(allow_null=True)
    merged = serializers.BooleanField(help_text="False if the first id was theirs already, or was no one’s")
    memories = serializers.IntegerField(help_text="Carried over, as are the counts up to `open_requests`")
    sessions = serializers.IntegerField()
    runs = serializers.IntegerField()
    aliases = serializers.IntegerField()
    teams = serializers.IntegerField()
    blocks = serializers.IntegerField()
    keys = serializers.IntegerField()
    holds = serializers.IntegerField(allow_null=True, help_text="Null without `requests:read`")
    open_requests = serializers.IntegerField(allow_null=True)
    erasure_asked = serializers.BooleanField(allow_null=True, help_text="It will take the data of both")
    deleted = serializers.IntegerField(help_text="Memories of one that the other has said no to")
    set_aside = serializers.IntegerField(help_text="The weaker of two with the same key or the same words")
    paused = serializers.IntegerField(help_text="Memories of one whose words the other paused or blocked")
    ended_purposes = serializers.ListField(child=serializers.CharField())
    learning_paused = serializers.BooleanField()
    recall_paused = serializers.BooleanField()
    restricted = serializers.BooleanField()


def _described(merge: linking.Merge) -> Response:
    person = merge.person
    named = {"subject": person and person.external_id, "subject_id": person and person.id}
    return Response(MergeSerializer(asdict(merge.effect) | named | {"merged": merge.merged}).data)


class Aliases(ApiView):
    @endpoint(
        "Give a person an alias",
        needs=_NEEDS,
        body=NewAlias,
        replies={201: AddedAliasSerializer, 200: AddedAliasSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        """It then works wherever `subject` does. One that is someone else's is a 409: merge the two."""
        alias, is_new = linking.add_alias(self.actor, **call.body)
        return Response(AddedAliasSerializer(alias).data, 201 if is_new else 200)


class OneAlias(ApiView):
    @endpoint("Remove an alias", needs=_NEEDS, replies={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        """What was remembered under it stays with its person."""
        aliases.remove(self.actor, id)
        return Response(status=204)


class Merge(ApiView):
    @endpoint("Merge two people", needs=_NEEDS, body=NewMerge, replies={200: MergeSerializer}, retry=VERBATIM)
    def post(self, call: Call) -> Response:
        """It cannot be undone. Where their choices differ, the stricter stands."""
        return _described(linking.merge(self.actor, **call.body))


class MergePreview(ApiView):
    @endpoint(
        "Preview a merge", needs=_NEEDS, body=MergePair, replies={200: MergeSerializer}, retry=NO_EFFECT
    )
    def post(self, call: Call) -> Response:
        return _described(linking.preview_merge(self.actor, **call.body))


urlpatterns = [
    path("subjects/aliases", Aliases.as_view(), name="aliases"),
    path("subjects/aliases/<uuid:id>", OneAlias.as_view(), name="alias"),
    path("subjects/merge", Merge.as_view(), name="merge"),
    path("subjects/merge/preview", MergePreview.as_view(), name="merge_preview"),
]
