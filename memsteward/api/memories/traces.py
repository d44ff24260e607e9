from typing import Any
from uuid import UUID

from django import forms
from rest_framework import serializers
from rest_framework.response import Response

from audit.models import Appearance
from governance.people.subjects import find_subject
from governance.permissions import Permission
from memories.access import grants, knowledge, uses
from memories.access.loaders import access_memory
from memories.lifecycle import lineage
from memories.models import Trace
from memories.recall import answers, traces
from memories.vocabulary import Omission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.api.memories.recall import WhySerializer
from memsteward.api.memories.shapes import optional
from memsteward.api.state.context import ContextTraceSerializer
from memsteward.web.filters import MomentField, TraceFilter
from memsteward.web.strict import Choice, Id, List, Object, String

_EXPLAIN = [Permission.MEMORIES_READ, Permission.AUDIT_READ]


class AnswerReport(Object):
    answer_id = String(**optional(help_text="Your id of the answer"))
    used = List(Id(), **optional(help_text="Those of the supplied memories that went into it"))
    rating = Choice(Trace.Rating.values, **optional(help_text="Of the answer. A later one takes its place"))


class SuppliedSerializer(serializers.Serializer[traces.Supplied]):
    id = serializers.UUIDField(source="use.memory_id")
    version = serializers.IntegerField(source="use.version")
    text = serializers.CharField(
        source="memory.content.text",
        allow_null=True,
        help_text="Null once gone, or where the caller may not read it",
    )
    score = serializers.FloatField(source="use.score")
    why = WhySerializer(source="use")
    used = serializers.BooleanField(source="use.used", allow_null=True, help_text="Null until the host says")


class LeftOutSerializer(serializers.Serializer[traces.LeftOut]):
    id = serializers.UUIDField()
    version = serializers.IntegerField()
    reason = serializers.ChoiceField(Omission.values)


class TraceSummarySerializer(ModelReply[Trace]):
    class Meta:
        model = Trace
        fields = [
            *("id", "created_at", "agent_id", "subject_id", "purpose", "correlation_id", "answer_id"),
            *("policy_version", "embedding_model", "rating"),
        ]


class ExplanationSerializer(serializers.Serializer[Any]):
    query = serializers.CharField(
        allow_null=True, help_text="Null for staff without a grant, and where it was not kept"
    )
    results = SuppliedSerializer(many=True)
    standing = SuppliedSerializer(many=True)
    left_out = LeftOutSerializer(many=True)
    context = ContextTraceSerializer(allow_null=True)  # type: ignore[assignment]


class TraceSerializer(TraceSummarySerializer, ExplanationSerializer):
    pass


class DeliverySerializer(serializers.Serializer[Any]):
    event_id = serializers.UUIDField(source="event.event_id")
    action = serializers.CharField(source="event.action", help_text="The event’s: memory.used for a recall")
    created_at = serializers.DateTimeField(source="event.timestamp")
    agent_id = serializers.UUIDField(source="event.agent_id")
    version = serializers.IntegerField(help_text="The latest, where several were given together")
    trace_id = serializers.UUIDField(
        source="trace.id", allow_null=True, help_text="Null unless it was a recall whose trace is still kept"
    )
    used = serializers.BooleanField(source="recalled.used", allow_null=True)


class UseSerializer(DeliverySerializer):
    score = serializers.FloatField(source="recalled.score", allow_null=True)
    why = WhySerializer(source="recalled", allow_null=True)


class KnownSerializer(serializers.Serializer[knowledge.Known]):
    id = serializers.UUIDField()
    version = serializers.IntegerField()
    text = serializers.CharField(allow_null=True)
    erased = serializers.BooleanField()
    permitted = serializers.BooleanField()
    barred_by = serializers.CharField(allow_blank=True)
    supplied = serializers.IntegerField(help_text="How often the agent had been given this version by then")


class KnowledgeSerializer(serializers.Serializer[Any]):
    stored = KnownSerializer(many=True)


class NodeSerializer(serializers.Serializer[lineage.Node]):
    id = serializers.UUIDField()
    scope = serializers.CharField()
    is_gone = serializers.BooleanField()
    is_serving = serializers.BooleanField()
    beyond = serializers.SerializerMethodField(help_text="Further nodes in the same direction")

    def get_beyond(self, node: lineage.Node) -> list[dict[str, Any]]:
        return [self.to_representation(each) for each in node.beyond]


class LineageSerializer(serializers.Serializer[lineage.Graph]):
    parents = NodeSerializer(many=True)
    children = NodeSerializer(many=True)


class Traces(ApiView):
    @endpoint(
        "List traces",
        needs=_EXPLAIN,
        query={"subject": forms.CharField(required=False), "answer_id": forms.CharField(required=False)},
        filters=TraceFilter,
        lists=TraceSummarySerializer,
    )
    def get(self, call: Call) -> Response:
        rows = uses.find_traces(self.actor, call.query.get("subject"))
        answer_id = call.query.get("answer_id")
        return call.query.page(answers.for_answer(self.actor, rows, answer_id) if answer_id else rows)


class OneTrace(ApiView):
    @endpoint("Read a trace", needs=_EXPLAIN, replies={200: TraceSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """Which versions a recall supplied or left out, and why. An agent reads its own."""
        explanation = traces.explain(self.actor, id)
        return Response(
            {**TraceSummarySerializer(explanation.trace).data, **ExplanationSerializer(explanation).data}
        )


class Answer(ApiView):
    @endpoint(
        "Report an answer",
        needs=[Permission.MEMORIES_READ],
        body=AnswerReport,
        replies={204: None},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        answers.report_answer(self.agent, id, *map(call.body.get, ("answer_id", "used", "rating")))
        return Response(status=204)


class Uses(ApiView):
    @endpoint("List a memory’s uses", needs=_EXPLAIN, granted=grants.to_read, lists=UseSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        """Each time that an agent got its text, by any route. An agent sees its own."""

        def present(rows: list[Appearance]) -> Any:
            return UseSerializer(uses.deliveries(self.actor, rows), many=True).data

        with access_memory(self.actor, id) as memory:
            rows = uses.uses_of(self.actor, memory)
        return call.query.page(rows, present, order="-timestamp")


class Lineage(ApiView):
    @endpoint(
        "Read a memory’s lineage",
        needs=[Permission.MEMORIES_READ, Permission.SHARED_READ],
        granted=grants.to_read,
        replies={200: LineageSerializer},
    )
    def get(self, call: Call, id: UUID) -> Response:
        """Three steps each way, and twelve memories a step."""
        with access_memory(self.actor, id) as memory:
            return Response(LineageSerializer(lineage.graph(self.actor, memory)).data)


class Knowledge(ApiView):
    @endpoint(
        "Ask what an agent knew",
        needs=_EXPLAIN,
        query={
            "subject": forms.CharField(help_text="Your id of the person"),
            "at": MomentField(end_of_day=True, help_text="A time, or a day for its end"),
            "agent": forms.CharField(
                required=False, help_text="Its slug, for staff; an agent asks about itself"
            ),
        },
        replies={200: KnowledgeSerializer},
    )
    def get(self, call: Call) -> Response:
        """The private memories that were stored then, and whether each was permitted to it and supplied."""
        agent_id = knowledge.agent_asked_about(self.actor, call.query.get("agent"))
        subject = find_subject(self.actor, call.query.get("subject"))
        stored = (
            knowledge.knowledge(self.actor, subject.id, agent_id, call.query.get("at")) if subject else []
        )
        return Response(KnowledgeSerializer({"stored": stored}).data)
