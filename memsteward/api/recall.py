from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from memories.access import access_memory
from memories.content import MAX_TAGS, MAX_TEXT
from memories.models import Use
from memories.recall import traces
from memories.recall.recalling import recall
from memories.recall.selection import MAX_LIMIT, Question
from memories.recall.traces import Supplied
from memsteward.api.base import ApiView
from memsteward.api.endpoint import Call, Replay, endpoint
from memsteward.api.memory_shapes import UnownedMemorySerializer, optional
from memsteward.strict import Integer, List, Object, String

_EXPLAIN = [Permission.MEMORIES_READ, Permission.AUDIT_READ]


class RecallRequest(Object):
    subject = String(**optional(help_text="Your id of the person. Needed unless the key is bound to one"))
    query = String(max_length=MAX_TEXT)
    limit = Integer(**optional(min_value=1, max_value=MAX_LIMIT, help_text="By default, 10"))
    purpose = String(**optional())
    tags = List(String(), **optional(max_length=MAX_TAGS, help_text="A result has all of them"))
    max_tokens = Integer(**optional(min_value=1, help_text="For the texts of results and standing together"))
    correlation_id = String(**optional())


class WhySerializer(serializers.Serializer[Use]):
    summary = serializers.SerializerMethodField()
    meaning = serializers.FloatField(help_text="Cosine similarity with the query")
    keywords = serializers.FloatField(help_text="BM25, scaled to 0–1")

    def get_summary(self, use: Use) -> str:
        return traces.why(use)


class ResultSerializer(UnownedMemorySerializer):
    score = serializers.FloatField()
    why = WhySerializer()


class RecallSerializer(serializers.Serializer[Any]):
    trace_id = serializers.UUIDField()
    results = ResultSerializer(many=True)
    standing = ResultSerializer(many=True, help_text="Supplied whatever the query, unless among the results")
    waiting = serializers.IntegerField(help_text="How many items wait for the person in the portal")
    mode = serializers.ChoiceField(["hybrid", "keyword"], help_text="keyword: no embedding model was used")


class SuppliedSerializer(serializers.Serializer[Supplied]):
    id = serializers.UUIDField(source="use.memory_id")
    version = serializers.IntegerField(source="use.version")
    text = serializers.CharField(
        source="memory.content.text",
        allow_null=True,
        help_text="Null once gone, or where the caller may not read it",
    )
    score = serializers.FloatField(source="use.score")
    why = WhySerializer(source="use")


class TraceSerializer(serializers.Serializer[traces.Explanation]):
    id = serializers.UUIDField(source="trace.id")
    created_at = serializers.DateTimeField(source="trace.created_at")
    agent_id = serializers.UUIDField(source="trace.agent_id")
    subject_id = serializers.UUIDField(source="trace.subject_id", allow_null=True)
    purpose = serializers.CharField(source="trace.purpose")
    correlation_id = serializers.CharField(source="trace.correlation_id")
    policy_version = serializers.IntegerField(source="trace.policy_version")
    embedding_model = serializers.CharField(source="trace.embedding_model", allow_blank=True)
    query = serializers.CharField(
        allow_null=True, help_text="Null for staff, and for a person of whom nothing is kept"
    )
    results = SuppliedSerializer(many=True)
    standing = SuppliedSerializer(many=True)


class UseSerializer(serializers.Serializer[Use]):
    trace_id = serializers.UUIDField()
    agent_id = serializers.UUIDField(source="trace.agent_id")
    created_at = serializers.DateTimeField()
    version = serializers.IntegerField()
    score = serializers.FloatField()
    why = WhySerializer(source="*")


def _present(explanation: traces.Explanation, waiting: int) -> dict[str, Any]:
    memory, why = UnownedMemorySerializer(), WhySerializer()

    def results(supplied: list[Supplied]) -> list[dict[str, Any]]:
        return [
            memory.to_representation(each.memory)
            | {"score": each.use.score, "why": why.to_representation(each.use)}
            for each in supplied
            if each.memory and each.memory.content
        ]

    return {
        "trace_id": explanation.trace.id,
        "results": results(explanation.results),
        "standing": results(explanation.standing),
        "waiting": waiting,
        "mode": "hybrid" if explanation.trace.embedding_model else "keyword",
    }


def _redraw(view: ApiView, kept: dict[str, Any]) -> dict[str, Any]:
    return _present(traces.explain(view.actor, kept["trace_id"]).still_current(), kept["waiting"])


class Recall(ApiView):
    @endpoint(
        "Recall",
        needs=[Permission.MEMORIES_READ],
        body=RecallRequest,
        replies={200: RecallSerializer},
        replay=Replay(lambda data: {name: data[name] for name in ("trace_id", "waiting")}, _redraw),
    )
    def post(self, call: Call) -> Response:
        """Searches the person's memories and the approved shared ones, by meaning and by keyword."""
        self.correlate(call.body.pop("correlation_id", None))
        given = {name: value for name, value in call.body.items() if value is not None}
        recollection = recall(self.agent, Question(**given))
        return Response(_present(recollection.explanation, recollection.waiting))


class OneTrace(ApiView):
    @endpoint("Read a trace", needs=_EXPLAIN, replies={200: TraceSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """Which versions a recall supplied, and why. An agent reads its own."""
        return Response(TraceSerializer(traces.explain(self.actor, id)).data)


class Uses(ApiView):
    @endpoint("List a memory’s uses", needs=_EXPLAIN, lists=UseSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        """The recalls that supplied it. An agent sees its own."""
        with access_memory(self.actor, id) as memory:
            uses = traces.uses_of(self.actor, memory)
        return call.query.page(uses)
