"""LangGraph items under the wrong person."""

from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import NO_EFFECT, VERBATIM, Call, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.web.strict import Integer, List, Object, String
from workflows.compliance import refiling
from workflows.compliance.stores import misfiled
from workflows.models.people import Refiling
from workflows.people import namespace_order

_NEEDS = [Permission.SUBJECTS_LINK]
_SEGMENT = "The label that names the person, counted from 0"


class NamespaceCheck(Object):
    namespace = List(child=String(trim_whitespace=False), min_length=1, max_length=100)
    subject_segment = Integer(required=False, min_value=0, help_text=f"{_SEGMENT}. Left out, 1 is assumed")


class NewRefiling(Object):
    subject = String(help_text="The supposed person, such as “memories”")
    subject_segment = Integer(help_text=_SEGMENT)


class CheckedNamespaceSerializer(serializers.Serializer[Any]):
    fits = serializers.BooleanField()


class HolderSerializer(serializers.Serializer[misfiled.Holder]):
    subject = serializers.CharField(source="subject.external_id")
    subject_id = serializers.UUIDField(source="subject.id")
    items = serializers.IntegerField()
    subject_segment = serializers.IntegerField(allow_null=True, help_text="Null if no label is like a person")
    certain = serializers.BooleanField(help_text="False if they may be a person with several topics")


class MisfiledSerializer(serializers.Serializer[misfiled.Survey]):
    results = HolderSerializer(many=True, source="holders")
    complete = serializers.BooleanField(help_text="False if not everyone could be looked at")


class RefilingPreviewSerializer(serializers.Serializer[refiling.Preview]):
    items = serializers.IntegerField()
    people = serializers.IntegerField()
    known = serializers.IntegerField(help_text="How many of those people are known here")
    left = serializers.IntegerField(help_text="Items that name no one there, or are out of use")


class RefilingSerializer(ModelReply[Refiling]):
    counts = serializers.DictField(
        child=serializers.IntegerField(), help_text="`moved`, `dropped` and `left`. A zero is left out"
    )

    class Meta:
        model = Refiling
        fields = ["id", "subject_id", "subject_segment", "counts", "created_at", "finished_at"]


class CheckNamespace(ApiView):
    @endpoint(
        "Check which label of a LangGraph namespace is the person",
        needs=[Permission.MEMORIES_WRITE],
        body=NamespaceCheck,
        replies={200: CheckedNamespaceSerializer},
        retry=NO_EFFECT,
    )
    def post(self, call: Call) -> Response:
        """One that would make a person of a topic or a team is a 400 `wrong_namespace`, with the fix."""
        namespace_order.check(self.actor, **call.body)
        return Response({"fits": True})


class Misfiled(ApiView):
    @endpoint("List who seems to hold other people’s items", needs=_NEEDS, replies={200: MisfiledSerializer})
    def get(self, call: Call) -> Response:
        return Response(MisfiledSerializer(misfiled.survey(self.actor)).data)


class RefilingPreview(ApiView):
    @endpoint(
        "Preview a refiling",
        needs=_NEEDS,
        body=NewRefiling,
        replies={200: RefilingPreviewSerializer},
        retry=NO_EFFECT,
    )
    def post(self, call: Call) -> Response:
        return Response(RefilingPreviewSerializer(refiling.preview(self.actor, **call.body)).data)


class Refilings(ApiView):
    @endpoint("List refilings", needs=_NEEDS, lists=RefilingSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(refiling.visible_refilings(self.actor))

    @endpoint(
        "Refile a supposed person’s items",
        needs=_NEEDS,
        body=NewRefiling,
        replies={202: RefilingSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        """A job puts each through admission for its real person. It cannot be undone."""
        return Response(RefilingSerializer(refiling.start(self.actor, **call.body)).data, 202)


class OneRefiling(ApiView):
    @endpoint("Read a refiling", needs=_NEEDS, replies={200: RefilingSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(RefilingSerializer(refiling.access_refiling(self.actor, id)).data)


urlpatterns = [
    path("namespaces/check", CheckNamespace.as_view(), name="check_namespace"),
    path("subjects/misfiled", Misfiled.as_view(), name="misfiled"),
    path("refilings", Refilings.as_view(), name="refilings"),
    path("refilings/preview", RefilingPreview.as_view(), name="refiling_preview"),
    path("refilings/<uuid:id>", OneRefiling.as_view(), name="refiling"),
]
