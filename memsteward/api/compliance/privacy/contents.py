"""The routes of a request that reach private words. Each takes a grant of access."""

from typing import Any
from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from governance.errors import Invalid
from governance.permissions import Permission
from governance.vocabulary import Scope
from memories.models import Memory
from memories.vocabulary import Outcome
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.memories.shapes import ReasonSerializer
from memsteward.web.downloads import package_download
from memsteward.web.strict import Choice, List, Object, String
from workflows.compliance.privacy import corrections, mentions
from workflows.compliance.privacy.packages import downloads
from workflows.compliance.requests.access import access_request
from workflows.models.packages import Mention

_WRITE = [Permission.REQUESTS_WRITE]


class MentionDecision(Object):
    decision = Choice(Mention.Decision.values)
    hide = List(String(), required=False, max_length=100, help_text="For redact: the passages to black out")


class CorrectedText(Object):
    text = String()


class MentionSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="mention.id")
    owner_id = serializers.UUIDField(source="mention.owner_id", help_text="For a private memory, its person")
    scope = serializers.ChoiceField(Scope.values, source="source.memory.scope", allow_null=True)
    text = serializers.CharField(allow_null=True, help_text="Null without a grant of access to its person")
    as_given = serializers.CharField(allow_null=True, help_text="The text, with any redaction")
    decision = serializers.ChoiceField(Mention.Decision.values, source="mention.decision", allow_blank=True)


class MentionsDecidedSerializer(serializers.Serializer[Any]):
    decided = serializers.IntegerField()


class CorrectableSerializer(serializers.Serializer[Memory]):
    id = serializers.UUIDField()
    text = serializers.CharField(source="head.content.text")
    source_type = serializers.CharField(source="head.source")
    updated_at = serializers.DateTimeField()


class CorrectedSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField(Outcome.values)
    reasons = ReasonSerializer(many=True)


class Package(ApiView):
    @endpoint(
        "Download a request’s package",
        needs=[*_WRITE, Permission.REQUESTS_ACCESS],
        replies={
            (200, "application/zip"): OpenApiTypes.BINARY,
            (200, "application/json"): OpenApiTypes.OBJECT,
        },
    )
    def get(self, call: Call, id: UUID) -> StreamingHttpResponse:
        """Staff need a grant of access, with a second approval if it holds special categories.

        An agent's key gets the package of a request that it filed with `identity_verified`.
        """
        return package_download(downloads.of_request(self.actor, id))


class Mentions(ApiView):
    @endpoint("List the mentions found for an access request", needs=_WRITE, lists=MentionSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        def present(rows: list[Mention]) -> Any:
            return MentionSerializer(
                mentions.read(self.actor, access_request(self.actor, id), rows), many=True
            ).data

        return call.query.page(mentions.visible_mentions(self.actor, id), present, "created_at")


class OneMention(ApiView):
    @endpoint(
        "Include, redact or leave out a mention",
        needs=_WRITE,
        body=MentionDecision,
        replies={200: MentionsDecidedSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID, mention: UUID) -> Response:
        mentions.decide(self.actor, id, mention, **call.body)
        return Response({"decided": 1})


class LeaveOutRest(ApiView):
    @endpoint(
        "Leave out every undecided mention",
        needs=_WRITE,
        replies={200: MentionsDecidedSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        return Response({"decided": mentions.leave_out_rest(self.actor, id)})


class Correctable(ApiView):
    @endpoint("List the memories that a correction can change", needs=_WRITE, lists=CorrectableSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        return call.query.page(corrections.correctable(self.actor, access_request(self.actor, id)))


class Correction(ApiView):
    @endpoint(
        "Correct a memory at its person’s request",
        needs=_WRITE,
        body=CorrectedText,
        replies={200: CorrectedSerializer},
    )
    def patch(self, call: Call, id: UUID, memory: UUID) -> Response:
        admission = corrections.correct(self.actor, id, memory, call.body["text"])
        if admission.outcome in {Outcome.REJECTED, Outcome.OUTDATED}:
            why = " ".join(reason.message for reason in admission.reasons)
            raise Invalid("text", why, code=admission.outcome)
        return Response(CorrectedSerializer(admission).data)

    @endpoint("Delete a memory at its person’s request", needs=_WRITE, replies={204: None})
    def delete(self, call: Call, id: UUID, memory: UUID) -> Response:
        corrections.remove(self.actor, id, memory)
        return Response(status=204)
