from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from governance.vocabulary import Source
from memories.extraction.requests import (
    MAX_INSTRUCTIONS,
    MAX_TURNS,
    Turn,
    access_extraction,
    request_extraction,
)
from memories.extraction.skips import Skip
from memories.extraction.trying import try_conversation
from memories.models import Extraction
from memories.vocabulary import Outcome
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import NO_EFFECT, VERBATIM, Call, endpoint
from memsteward.api.memories.shapes import optional
from memsteward.web.strict import Boolean, Choice, List, Object, String, Time

_NEEDS = [Permission.MEMORIES_WRITE]


class TurnRequest(Object):
    role = Choice(["user", "assistant", "system", "developer", "tool"])
    content = String(allow_blank=True, allow_null=True)
    name = String(**optional(help_text="In a chat of several users, only turns named as the subject count"))
    said_at = Time(**optional(help_text="By default, now. What the person has decided since then stands"))
    context_only = Boolean(
        **optional(help_text="Nothing is learned from it, but a request in it not to keep things counts")
    )


class ExtractionRequest(Object):
    subject = String(**optional(help_text="Needed unless the key is bound to one"))
    turns = List(TurnRequest(), min_length=1, max_length=MAX_TURNS)
    purpose = String(**optional())
    instructions = String(**optional(max_length=MAX_INSTRUCTIONS, help_text="For the model endpoint, if any"))
    correlation_id = String(**optional())


def turns_in(body: dict[str, Any]) -> list[Turn]:
    return [
        Turn(
            turn["role"],
            turn["content"] or "",
            turn.get("said_at"),
            turn.get("name"),
            bool(turn.get("context_only")),
        )
        for turn in body["turns"]
    ]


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
        extraction = request_extraction(
            self.agent,
            call.body.get("subject"),
            turns_in(call.body),
            call.body.get("purpose"),
            instructions=call.body.get("instructions") or "",
        )
        return Response(ExtractionSerializer(extraction).data, 202)


class OneExtraction(ApiView):
    @endpoint("Read an extraction", needs=_NEEDS, replies={200: ExtractionSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """An agent reads its own, for a day."""
        return Response(ExtractionSerializer(access_extraction(self.agent, id)).data)


class TrialConversation(Object):
    turns = List(TurnRequest(), min_length=1, max_length=MAX_TURNS)
    purpose = String(**optional())
    ask_model = Boolean(default=True, help_text="False keeps it from the model endpoint, if there is one")


class OfferSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    source = serializers.ChoiceField(Source.values)  # type: ignore[assignment]
    expires_at = serializers.DateTimeField(allow_null=True, help_text="Of a plan")
    outcome = serializers.ChoiceField(Outcome.values)
    reasons = serializers.ListField(child=serializers.CharField())


class SkippedSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    reason = serializers.ChoiceField(Skip.values)


class YieldSerializer(serializers.Serializer[Any]):
    method = serializers.ChoiceField(Extraction.Method.values)
    offers = OfferSerializer(many=True)
    skipped = SkippedSerializer(many=True)


class TryConversation(ApiView):
    @endpoint(
        "Try a conversation",
        needs=[Permission.MEMORIES_WRITE, Permission.SHARED_READ],
        body=TrialConversation,
        replies={200: YieldSerializer},
        retry=NO_EFFECT,
    )
    def post(self, call: Call) -> Response:
        """Says what it would yield for a person who has made no choices. Nothing is stored."""
        turns, purpose = turns_in(call.body), call.body.get("purpose")
        result = try_conversation(self.actor, turns, purpose, ask_model=call.body["ask_model"])
        return Response(YieldSerializer(result).data)
