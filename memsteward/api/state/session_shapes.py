from typing import Any

from rest_framework import serializers

from memsteward.api.memories.shapes import optional
from memsteward.api.state.fields import Content, Text
from memsteward.web.strict import Boolean, Choice, Id, List, Object, String, Time
from workflows.models.sessions import SessionValue, Turn
from workflows.state.sessions import turns
from workflows.state.sessions.reading import History
from workflows.state.sessions.summaries import Reference, Summary


class NewSession(Object):
    subject = String(**optional(help_text="Needed unless the key is bound to one"))
    name = String(**optional(help_text="Your own, unique for this agent and person"))
    purpose = String(**optional())
    clean = Boolean(**optional(help_text="Use no memory, and learn none"))


class Ending(Object):
    extract = Boolean(
        default=False, help_text="Offer what the person said to admission; needs memories:write"
    )


class TurnToAdd(Object):
    role = Choice(Turn.Role.values)
    content = String(**optional(allow_blank=True, trim_whitespace=False))
    item = serializers.JSONField(**optional(help_text="Your framework’s form of the turn; never trimmed"))
    tool = String(**optional(help_text="The tool whose result this is"))
    ref = String(**optional(help_text="Where you keep an output that is too large to send"))
    citations = List(String(), **optional(max_length=turns.MAX_CITATIONS))
    approval_id = Id(**optional(help_text="Like citations, it is carried through every summary"))
    said_at = Time(**optional())


class TurnsToAdd(Object):
    turns = List(TurnToAdd(), min_length=1, max_length=turns.MAX_AT_ONCE)


class ValueToSet(Object):
    name = String()
    value = serializers.JSONField(allow_null=True)


class SessionSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    subject = serializers.CharField(source="subject.external_id")
    agent_id = serializers.UUIDField()
    name = Text()
    purpose = serializers.CharField()
    clean = serializers.BooleanField(source="is_clean")
    turns = serializers.IntegerField(source="turn_count")
    created_at = serializers.DateTimeField()
    active_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(help_text="Each write moves it on")
    ended_at = serializers.DateTimeField(allow_null=True)
    extraction_id = serializers.UUIDField(allow_null=True)


class TurnSerializer(serializers.Serializer[Any]):
    position = serializers.IntegerField()
    role = serializers.ChoiceField(Turn.Role.values)
    content = Text()
    trimmed = serializers.BooleanField(help_text="Read the turn by its position for all of its content")
    redacted = serializers.BooleanField(help_text="A secret was replaced with [secret]")
    item = Content()
    tool = Text()
    ref = Text()
    citations = Content()
    approval_id = serializers.UUIDField(allow_null=True)
    said_at = serializers.DateTimeField()


class TurnsSerializer(serializers.Serializer[Any]):
    turns = TurnSerializer(many=True)


class PoppedSerializer(serializers.Serializer[Any]):
    turn = TurnSerializer(allow_null=True)


class ReferenceSerializer(serializers.Serializer[Reference]):
    position = serializers.IntegerField()
    approval_id = serializers.UUIDField(allow_null=True)
    citation = serializers.CharField(allow_null=True)


class SummarySerializer(serializers.Serializer[Summary]):
    text = serializers.CharField(allow_blank=True)
    method = serializers.ChoiceField(["extractive", "model"])
    model = serializers.CharField(allow_blank=True)
    through = serializers.IntegerField(help_text="The position of the last turn that it covers")
    references = ReferenceSerializer(many=True)


class HistorySerializer(serializers.Serializer[History]):
    summary = SummarySerializer(allow_null=True)
    turns = TurnSerializer(many=True)
    omitted = serializers.IntegerField(help_text="Older turns that are outside the window")


class ValueSerializer(serializers.Serializer[SessionValue]):
    name = Text()
    value = Content()
    redacted = serializers.BooleanField()
    updated_at = serializers.DateTimeField()


class ValuesSerializer(serializers.Serializer[Any]):
    values = ValueSerializer(many=True)
