from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from memories.content import MAX_TAGS, MAX_TEXT
from memories.recall.selection import MAX_LIMIT, count_tokens
from memories.recall.traces import Explanation
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import NO_EFFECT, Call, endpoint
from memsteward.api.memories.shapes import optional
from memsteward.api.state.fields import given
from memsteward.web.strict import Boolean, Choice, Id, Integer, List, Object, String
from workflows.models.contexts import ContextTrace
from workflows.state.context import building, layout
from workflows.state.context.assembly import Dropped, Why
from workflows.state.context.pieces import Passage
from workflows.state.sessions.reading import Strategy
from workflows.state.sessions.turns import MAX_TURNS

_SECTIONS = [each.value for each in layout.Section]


class PassageToInclude(Object):
    text = String()
    source = String(help_text="Where it is from. The trace keeps this, and not the text")  # type: ignore[assignment]


class ContextRequest(Object):
    subject = String(**optional(help_text="Needed unless the key is bound to one"))
    query = String(max_length=MAX_TEXT, help_text="What the person says now")
    max_tokens = Integer(**optional(min_value=1, max_value=building.MAX_TOKENS, help_text="By default, 2000"))
    session = Id(**optional())
    run = Id(**optional())
    strategy = Choice([each.value for each in Strategy], **optional(help_text="By default, window"))
    last = Integer(
        **optional(min_value=1, max_value=MAX_TURNS, help_text="Turns in the window; by default, 10")
    )
    passages = List(PassageToInclude(), **optional(max_length=building.MAX_PASSAGES, help_text="Best first"))
    include_query = Boolean(
        **optional(help_text="Set it to false if you send the query as a message of its own")
    )
    purpose = String(**optional())
    limit = Integer(
        **optional(min_value=1, max_value=MAX_LIMIT, help_text="Relevant memories; by default, 10")
    )
    tags = List(String(), **optional(max_length=MAX_TAGS))
    correlation_id = String(**optional(help_text="A run’s own takes its place"))


class PieceSerializer(serializers.Serializer[layout.Piece]):
    ref = serializers.JSONField(help_text="A memory’s or value’s id, a turn’s position or a passage’s index")
    content = serializers.JSONField(source="data", help_text="Its line of the text, parsed")


class SectionSerializer(serializers.Serializer[Any]):
    name = serializers.ChoiceField(_SECTIONS)
    text = serializers.CharField()
    tokens = serializers.IntegerField()
    items = PieceSerializer(many=True)


class DroppedSerializer(serializers.Serializer[Dropped]):
    section = serializers.ChoiceField(_SECTIONS)
    reason = serializers.ChoiceField([each.value for each in Why])
    count = serializers.IntegerField(allow_null=True)


class ContextSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(allow_blank=True)
    tokens = serializers.IntegerField(help_text="One for every three bytes; never above `max_tokens`")
    trace_id = serializers.UUIDField()
    sections = SectionSerializer(many=True)
    dropped = DroppedSerializer(many=True)


class ContextTraceSerializer(serializers.Serializer[Any]):
    """Takes a trace's explanation, which knows whether its reader may see private content."""

    session_id = serializers.UUIDField(allow_null=True)
    run_id = serializers.UUIDField(allow_null=True)
    strategy = serializers.CharField()
    max_tokens = serializers.IntegerField()
    tokens = serializers.IntegerField()
    included = serializers.JSONField(help_text="By section, the `ref` of each item")
    dropped = DroppedSerializer(many=True)
    sources = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="Of the passages"
    )

    def get_attribute(self, instance: Explanation) -> ContextTrace | None:
        return building.trace_behind(instance)


def _section(name: layout.Section, pieces: list[layout.Piece]) -> dict[str, Any]:
    text = layout.render_section(name, pieces)
    return {"name": name, "text": text, "tokens": count_tokens(text), "items": pieces}


class Context(ApiView):
    @endpoint(
        "Assemble a context",
        needs=[Permission.STATE_READ],
        body=ContextRequest,
        replies={200: ContextSerializer},
        retry=NO_EFFECT,
    )
    def post(self, call: Call) -> Response:
        """Memories go in only with `memories:read`. The context is not kept, so a retry builds it anew."""
        self.correlate(call.body.pop("correlation_id", None))
        passages = [Passage(**each) for each in call.body.pop("passages", None) or ()]
        context = building.build_context(self.agent, building.Wish(**given(call.body), passages=passages))
        sections = [_section(name, pieces) for name, pieces in context.sections.items()]
        return Response(ContextSerializer(vars(context) | {"sections": sections}).data)
