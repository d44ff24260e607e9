"""What belongs to an erasure alone. The request itself is filed and approved like any other."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.web.downloads import receipt_download
from memsteward.web.strict import Choice, Object, String
from workflows.compliance.erasure import keeping, links, preview, progress, receipts, rulings
from workflows.compliance.requests.access import FOLLOW
from workflows.models.erasure import KEEPING_GROUNDS, Erasure, Ruling


class RulingRequest(Object):
    choice = Choice(Ruling.Choice.values)
    text = String(required=False, help_text="For rewrite: the new words, which go to review")
    ground = Choice(list(KEEPING_GROUNDS), required=False, help_text="For keep")
    reason = String(required=False, help_text="Needed for keep")


class RulingSerializer(serializers.Serializer[Ruling]):
    memory_id = serializers.UUIDField()
    choice = serializers.ChoiceField(Ruling.Choice.values)
    ground = serializers.CharField(allow_blank=True)
    reason = serializers.CharField(allow_blank=True)
    replacement_id = serializers.UUIDField(allow_null=True)


class KeepingSerializer(serializers.Serializer[keeping.Keeping]):
    hold_id = serializers.UUIDField(source="hold.id")
    everything = serializers.BooleanField()
    memories = serializers.IntegerField()


class ContributionSerializer(serializers.Serializer[preview.Contribution]):
    memory_id = serializers.UUIDField(source="memory.id")
    scope = serializers.CharField(source="memory.scope")
    text = serializers.CharField(source="memory.head.content.text")
    held = serializers.BooleanField(source="is_held")
    choice = serializers.ChoiceField(Ruling.Choice.values, help_text="Erase, until it is decided")
    decision = RulingSerializer(source="ruling", allow_null=True)


class StoreToAskSerializer(serializers.Serializer[preview.Store]):
    connection_id = serializers.UUIDField(source="id")
    name = serializers.CharField()
    kind = serializers.CharField()
    by_hand = serializers.BooleanField(help_text="Staff have to see to it")


class ErasurePreviewSerializer(serializers.Serializer[preview.Preview]):
    erase = serializers.DictField(child=serializers.IntegerField())
    keep = KeepingSerializer(many=True)
    decide = ContributionSerializer(many=True)
    stores = StoreToAskSerializer(many=True, help_text="The person is erased there too, beyond `erase`")
    digest = serializers.CharField(help_text="Changes with `decide` and `stores`")
    shared_rule = serializers.SerializerMethodField()

    def get_shared_rule(self, shown: preview.Preview) -> str:
        return receipts.shared_rule()


class ErasureProgressSerializer(serializers.Serializer[Any]):
    step = serializers.ChoiceField(Erasure.Step.values, allow_null=True, help_text="Null before approval")
    job_id = serializers.UUIDField(allow_null=True)
    done = serializers.IntegerField()
    total = serializers.IntegerField(allow_null=True)
    waits_for_holds = serializers.ListField(child=serializers.UUIDField())
    waits_for_decisions = serializers.ListField(child=serializers.UUIDField(), help_text="Shared memories")
    decide_by = serializers.DateTimeField(allow_null=True, help_text="When those are erased, if undecided")
    url = serializers.URLField(help_text="For the person: shows the progress and then the receipt")


class Preview(ApiView):
    @endpoint("Preview an erasure", needs=[Permission.REQUESTS_READ], replies={200: ErasurePreviewSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """Approving after this erases what it showed as undecided. Once begun, `decide` is what waits."""
        request = preview.access_erasure_request(self.actor, id)
        return Response(ErasurePreviewSerializer(preview.show(self.actor, request)).data)


class SharedMemory(ApiView):
    @endpoint(
        "Decide on a shared memory that came from the person",
        needs=[Permission.REQUESTS_WRITE],
        body=RulingRequest,
        replies={200: RulingSerializer},
    )
    def put(self, call: Call, id: UUID, memory_id: UUID) -> Response:
        ruling = rulings.decide(self.staff, id, memory_id, rulings.Decision(**call.body))
        return Response(RulingSerializer(ruling).data)


class Progress(ApiView):
    @endpoint("Follow an erasure", needs=FOLLOW, replies={200: ErasureProgressSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        state = progress.status_of(preview.access_erasure_request(self.actor, id).id)
        job = state.job if state else None
        shown = {
            "step": state and state.erasure.step,
            "job_id": job and job.id,
            "done": job.done if job else 0,
            "total": job and job.total,
            "waits_for_holds": [each.hold.id for each in state.holds] if state else [],
            "waits_for_decisions": state.erasure.undecided_ids if state else [],
            "decide_by": state and state.decide_by,
            "url": links.url_of(id),
        }
        return Response(ErasureProgressSerializer(shown).data)


class Receipt(ApiView):
    @endpoint("Download an erasure’s receipt", needs=FOLLOW, replies={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, call: Call, id: UUID) -> HttpResponse:
        """A signed note, which `memsteward audit verify` checks offline."""
        return receipt_download(preview.access_erasure_request(self.actor, id))


urlpatterns = [
    path("privacy-requests/<uuid:id>/preview", Preview.as_view(), name="erasure_preview"),
    path(
        "privacy-requests/<uuid:id>/shared-memories/<uuid:memory_id>",
        SharedMemory.as_view(),
        name="erasure_ruling",
    ),
    path("privacy-requests/<uuid:id>/progress", Progress.as_view(), name="erasure_progress"),
    path("privacy-requests/<uuid:id>/receipt", Receipt.as_view(), name="erasure_receipt"),
]
