from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from memories.extraction.requests import MAX_TURNS, Turn, access_extraction, request_extraction
from memories.models import Extraction
from memories.vocabulary import Outcome
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.memories.shapes import optional
from memsteward.web.strict import Choice, List, Object, String, Time

_NEEDS = [Permission.MEMORIES_WRITE]


class TurnRequest(Object):
    role = Choice(["user", "assistant", "system", "developer", "tool"])
    content = String(allow_blank=True, allow_null=True)
    said_at = Time(**optional(help_text="By default, now. What the person has decided since then stands"))


class ExtractionRequest(Object):
    subject = String(**optional(help_text="Needed unless the key is bound to one"))
    turns = List(TurnRequest(), min_length=1, max_length=MAX_TURNS)
    purpose = String(**optional())
    correlation_id = String(**optional())


class CandidateSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField([*Outcome.values, "skipped"])
    reasons = serializers.ListField(child=serializers.CharField())
    memory_id = serializers.UUIDField(allow_null=True)


class ExtractionSerializer(serializers.Serializer[Extraction]):
    id = serializers.UUIDField()
    status = serializers.SerializerMethodField(help_text="pending or completed")
    method = serializers.ChoiceField(Extraction.Method.values, allow_blank=True)
    results = CandidateSerializer(many=True)
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)

    def get_status(self, extraction: Extraction) -> str:
        return "completed" if extraction.finished_at else "pending"


class Extractions(ApiView):
    @endpoint(
        "Learn from a conversation",
        needs=_NEEDS,
        body=ExtractionRequest,
        replies={202: ExtractionSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        """A job finds what the person said about themselves, and offers each statement to admission."""
        self.correlate(call.body.get("correlation_id"))
        turns = [
            Turn(turn["role"], turn["content"] or "", turn.get("said_at")) for turn in call.body["turns"]
        ]
        extraction = request_extraction(self.agent, call.body.get("subject"), turns, call.body.get("purpose"))
        return Response(ExtractionSerializer(extraction).data, 202)


class OneExtraction(ApiView):
    @endpoint("Read an extraction", needs=_NEEDS, replies={200: ExtractionSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """An agent reads its own, for a day."""
        return Response(ExtractionSerializer(access_extraction(self.agent, id)).data)
