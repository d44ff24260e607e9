from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from governance.vocabulary import Scope
from memories.content import MAX_TAGS, MAX_TEXT
from memories.models import Use
from memories.recall import traces
from memories.recall.recalling import recall
from memories.recall.selection import MAX_LIMIT, Question
from memories.recall.traces import Supplied
from memories.vocabulary import Kind
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, OnRetry, endpoint
from memsteward.api.core.replies import fast_serializer
from memsteward.api.memories.shapes import Metadata, UnownedMemorySerializer, optional
from memsteward.web.strict import Boolean, Choice, Integer, List, Number, Object, OneOrMore, String


class RecallRequest(Object):
    subject = String(**optional(help_text="Your id of the person. Needed unless the key is bound to one"))
    query = String(max_length=MAX_TEXT)
    limit = Integer(**optional(min_value=1, max_value=MAX_LIMIT, help_text="By default, 10"))
    purpose = String(**optional())
    tags = List(String(), **optional(max_length=MAX_TAGS, help_text="A result has all of them"))
    kind = OneOrMore(Choice(Kind.values), **optional())
    scope = OneOrMore(Choice(Scope.values), **optional())
    metadata = Metadata(
        **optional(help_text="Field to value, or to an object of eq, ne, in, gt, gte, lt, lte")
    )
    value = Metadata(**optional(help_text="The same, for the fields of a memory’s value"))
    key_prefix = String(**optional())
    or_key_outside = String(
        **optional(help_text="Widens `key_prefix` to all that have no key, or one that does not start so")
    )
    team = String(**optional(help_text="Only this team’s memories, if the person is in it"))
    min_score = Number(**optional(min_value=0, max_value=1))
    standing = Boolean(**optional(help_text="False leaves out what is supplied whatever the query"))
    max_tokens = Integer(**optional(min_value=1, help_text="For the texts of results and standing together"))
    correlation_id = String(**optional())


class WhySerializer(serializers.Serializer[Use]):
    summary = serializers.SerializerMethodField()
    meaning = serializers.FloatField(
        help_text="Cosine similarity with the query, less what all the owner’s memories share"
    )
    keywords = serializers.FloatField(help_text="BM25, scaled to 0–1")
    recency = serializers.FloatField(help_text="Halves every 90 days from `observed_at`")
    confidence = serializers.FloatField()

    def get_summary(self, use: Use) -> str:
        return traces.why(use)


class ResultSerializer(UnownedMemorySerializer):
    score = serializers.FloatField()
    why = WhySerializer()
    outdated_by = serializers.UUIDField(allow_null=True, help_text="A newer memory that probably replaces it")
    conflicts = serializers.ListField(
        child=serializers.UUIDField(), help_text="Memories that it is in open conflict with"
    )


class RecallSerializer(serializers.Serializer[Any]):
    trace_id = serializers.UUIDField()
    results = ResultSerializer(many=True)
    standing = ResultSerializer(many=True, help_text="Supplied whatever the query, unless among the results")
    waiting = serializers.IntegerField(help_text="How many items wait for the person in the portal")
    mode = serializers.ChoiceField(["hybrid", "keyword"], help_text="keyword: no embedding model was used")


def _present(explanation: traces.Explanation, conflicts: dict[str, Any], waiting: int) -> dict[str, Any]:
    memory, why = fast_serializer(UnownedMemorySerializer), fast_serializer(WhySerializer)

    def results(supplied: list[Supplied]) -> list[dict[str, Any]]:
        return [
            memory(each.memory)
            | {
                "score": each.use.score,
                "why": why(each.use),
                "outdated_by": each.use.outdated_by,
                "conflicts": conflicts.get(str(each.memory.id), []),
            }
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


def _keep(data: dict[str, Any]) -> dict[str, Any]:
    conflicts = {each["id"]: each["conflicts"] for each in [*data["results"], *data["standing"]]}
    return {"trace_id": data["trace_id"], "conflicts": conflicts, "waiting": data["waiting"]}


def _rebuild(view: ApiView, kept: dict[str, Any]) -> dict[str, Any]:
    return _present(
        traces.explain(view.actor, kept["trace_id"], only_current=True), kept["conflicts"], kept["waiting"]
    )


class Recall(ApiView):
    @endpoint(
        "Recall",
        needs=[Permission.MEMORIES_READ],
        body=RecallRequest,
        replies={200: RecallSerializer},
        retry=OnRetry(_keep, _rebuild),
    )
    def post(self, call: Call) -> Response:
        """Searches the person's memories and the approved shared ones, by meaning and by keyword."""
        self.correlate(call.body.pop("correlation_id", None))
        given = {name: value for name, value in call.body.items() if value is not None}
        recollection = recall(self.agent, Question(**given))
        conflicts = {str(memory_id): others for memory_id, others in recollection.conflicts.items()}
        return Response(_present(recollection.explanation, conflicts, recollection.waiting))
