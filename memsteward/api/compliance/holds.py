from typing import Any
from uuid import UUID

from django import forms
from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from governance.models import Hold
from governance.permissions import Permission
from memories.models import Memory
from memories.versions import held
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, OnRetry, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.web.errors import PROBLEM_JSON, problem
from memsteward.web.filters import HoldFilter
from memsteward.web.strict import Boolean, Choice, Id, List, Object, String
from workflows.compliance.holds import placing, reading, releasing

_READ, _WRITE = [Permission.REQUESTS_READ], [Permission.HOLDS_WRITE]


class HoldChange(Object):
    matter = String(required=False, allow_blank=True, help_text="Such as a case number")
    owner_id = Id(required=False, help_text="A compliance officer; by default, whoever places it")
    review_on = serializers.DateField(required=False, help_text="By default, in 180 days")


class NewHold(HoldChange):
    subject = String(required=False, help_text="May be left out if all of `memories` are shared")
    create_subject = Boolean(required=False, help_text="If no one has that id, hold whatever comes under it")
    memories = List(Id(), required=False, help_text="By default, everything about the person is kept")
    reason = String()
    ground = Choice(Hold.Ground.values, required=False, help_text="By default, legal_claims")


class Release(Object):
    reason = String()


class HoldSerializer(ModelReply[Hold]):
    memories = serializers.SerializerMethodField()

    class Meta:
        model = Hold
        fields = [
            *("id", "subject_id", "memories", "matter", "ground", "reason", "owner_id", "review_on"),
            *("created_at", "released_at", "release_reason"),
        ]

    def get_memories(self, hold: Hold) -> list[UUID] | None:
        """Null for a hold on everything about the person."""
        return hold.memory_ids or None


class WordingSerializer(serializers.Serializer[reading.Wording]):
    version = serializers.IntegerField(source="version.number")
    created_at = serializers.DateTimeField(source="version.created_at")
    source_type = serializers.CharField(source="version.source")
    source_ref = serializers.CharField(source="content.source_ref", allow_null=True)
    text = serializers.CharField(source="content.text", allow_null=True)
    key = serializers.CharField(source="content.key", allow_null=True)
    value = serializers.JSONField(source="content.value", allow_null=True)
    tags = serializers.ListField(source="content.tags", child=serializers.CharField(), allow_null=True)
    metadata = serializers.JSONField(source="content.metadata", allow_null=True)


class KeptSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="memory.id")
    scope = serializers.CharField(source="memory.scope")
    state = serializers.ChoiceField(["in_use", "deleted", "expired"])
    versions = WordingSerializer(source="wordings", many=True)


class WaitingErasureSerializer(serializers.Serializer[releasing.Remainder]):
    request_id = serializers.UUIDField(source="erasure.id")
    finishes = serializers.BooleanField(help_text="Otherwise it goes on waiting, for what is counted here")
    holds = serializers.IntegerField()
    decisions = serializers.IntegerField()
    stores = serializers.IntegerField()


class ReleaseEffectsSerializer(serializers.Serializer[releasing.Effects]):
    removed = serializers.IntegerField(help_text="Deleted or expired memories that nothing else keeps")
    still_kept = serializers.IntegerField(help_text="Those that another hold or a restriction keeps")
    erasures = WaitingErasureSerializer(many=True)


def _one(view: ApiView, hold_id: UUID) -> Any:
    return HoldSerializer(placing.access_hold(view.actor, hold_id)).data


_BY_ID = OnRetry(lambda data: data["id"], _one)


class Holds(ApiView):
    @endpoint(
        "List holds",
        needs=_READ,
        lists=HoldSerializer,
        filters=HoldFilter,
        query={"subject": forms.CharField(required=False)},
    )
    def get(self, call: Call) -> Response:
        if (subject := call.query.get("subject")) is not None:
            return call.query.page(placing.holds_of(self.actor, subject))
        return call.query.page(placing.visible_holds(self.actor))

    @endpoint("Place a hold", needs=_WRITE, body=NewHold, replies={201: HoldSerializer}, retry=_BY_ID)
    def post(self, call: Call) -> Response:
        """It beats expiry, deletion and erasure, even one that is under way."""
        try:
            hold = placing.place(self.actor, placing.Terms(**call.body))
        except placing.UnknownSubject as unknown:
            similar = [{"subject_id": each.id, "subject": each.external_id} for each in unknown.similar]
            refusal = problem(409, unknown.code, unknown.message, similar=similar)
            return Response(refusal, 409, content_type=PROBLEM_JSON)
        return Response(HoldSerializer(hold).data, 201)


class OneHold(ApiView):
    @endpoint("Read a hold", needs=_READ, replies={200: HoldSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(_one(self, id))

    @endpoint("Review a hold", needs=_WRITE, body=HoldChange, replies={200: HoldSerializer})
    def patch(self, call: Call, id: UUID) -> Response:
        return Response(HoldSerializer(placing.change(self.actor, id, **call.body)).data)


class ReleaseHold(ApiView):
    @endpoint("Preview the release of a hold", needs=_READ, replies={200: ReleaseEffectsSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        effects = releasing.effects_of(placing.access_hold(self.actor, id))
        return Response(ReleaseEffectsSerializer(effects).data)

    @endpoint("Release a hold", needs=_WRITE, body=Release, replies={200: HoldSerializer}, retry=_BY_ID)
    def post(self, call: Call, id: UUID) -> Response:
        """What it alone has kept is removed, and an erasure that waits for nothing else is finished."""
        return Response(HoldSerializer(releasing.release(self.actor, id, call.body["reason"])).data)


class HeldMemories(ApiView):
    @endpoint("List the memories that a hold keeps", needs=_READ, lists=KeptSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        """Deleted ones too. Private text is null without a grant of access to its person."""
        hold = placing.access_hold(self.actor, id)

        def present(memories: list[Memory]) -> Any:
            return KeptSerializer(reading.read(self.actor, hold, memories), many=True).data

        return call.query.page(held.kept_by(hold), present, tenants=held.homes())


urlpatterns = [
    path("holds", Holds.as_view(), name="holds"),
    path("holds/<uuid:id>", OneHold.as_view(), name="hold"),
    path("holds/<uuid:id>/release", ReleaseHold.as_view(), name="release_hold"),
    path("holds/<uuid:id>/memories", HeldMemories.as_view(), name="held_memories"),
]
