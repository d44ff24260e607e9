from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.errors import Invalid
from governance.permissions import Permission
from governance.vocabulary import Source
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.extraction.requests import MAX_INSTRUCTIONS, MAX_TURNS, Turn, request_extraction
from memories.vocabulary import Outcome
from memories.writing import writes
from memories.writing.outcomes import Admission
from memsteward.api.memories.shapes import Metadata, optional
from memsteward.compat.mem0 import events, shapes
from memsteward.compat.mem0.base import Mem0View, explained, refused
from memsteward.web.strict import Choice, List, Object, String

_SOURCES = {"user": Source.USER_STATEMENT, "assistant": Source.MODEL_INFERENCE, "tool": Source.TOOL_OUTPUT}


class Words(String):
    """A message's text, also where it comes in parts. Images, files and tool calls are left out."""

    def to_internal_value(self, data: Any) -> str:
        if isinstance(data, dict | list):
            parts = data if isinstance(data, list) else [data]
            data = "\n".join(filter(None, map(_text_of, parts)))
        return super().to_internal_value(data)


def _text_of(part: Any) -> str:
    match part:
        case str(text) | {"type": "text" | "input_text" | "output_text", "text": str(text)}:
            return text
        case {"type": str(kind)} if kind not in {"text", "input_text", "output_text"}:
            return ""
    raise serializers.ValidationError(_("Give each part its type, and a part of text its text."))


class Message(Object):
    role = Choice([*_SOURCES, "system", "developer", "function"])
    content = Words(**optional(allow_blank=True))
    name = String(**optional())

    def to_internal_value(self, data: Any) -> Any:
        """Each SDK has further fields in its messages, such as `refusal`, and no memory comes of them."""
        if not isinstance(data, dict):
            return super().to_internal_value(data)
        if "content" not in data and data.get("role") != "assistant":  # which may only have called a tool
            raise serializers.ValidationError({"content": [self.error_messages["required"]]}, "required")
        return super().to_internal_value({name: data[name] for name in self.fields if name in data})


class Ids(Object):
    user_id = String(**optional())
    agent_id = shapes.entity_id()
    app_id = shapes.entity_id()
    run_id = shapes.entity_id()


class Addition(Ids):
    messages = List(Message(), min_length=1, max_length=MAX_TURNS)
    filters = Ids(**optional())
    metadata = Metadata(**optional())
    infer = shapes.flag()
    custom_instructions = String(**optional(allow_blank=True, max_length=MAX_INSTRUCTIONS))
    timestamp = serializers.JSONField(**optional())
    expiration_date = String(**optional())
    source = shapes.caller()  # type: ignore[assignment]
    async_mode = shapes.Only(True)
    enable_graph = shapes.Only(False)
    immutable = shapes.Only(False)
    output_format = shapes.Only("v1.1")
    version = shapes.Only("v2", "v3")


class Add(Mem0View):
    def post(self, request: Request) -> Response:
        agent = self.needs(Permission.MEMORIES_WRITE)
        body = self.read(Addition)
        ids = _ids(body)
        user_id = ids.pop("user_id", None)
        if user_id is None and agent.subject_id is None:
            raise Invalid("user_id", _("Name the person: here every memory that is added belongs to one."))
        # As its value, the ids keep the same words under another agent or run from being a duplicate.
        tags = tuple(f"{name}:{value}" for name, value in ids.items())
        template = Draft(Content("", value=ids or None, tags=tags)).changed(**shapes.changes_in(body))
        turns = [
            Turn(each["role"], each.get("content") or "", name=each.get("name")) for each in body["messages"]
        ]
        if body.get("infer") is False:
            return self._verbatim(Address(subject=user_id), template, turns)
        instructions = body.get("custom_instructions") or ""
        extraction = request_extraction(agent, user_id, turns, template=template, instructions=instructions)
        message = _("The messages are queued, to be learned from.")
        return Response({"status": "PENDING", "event_id": extraction.id, "message": message})

    def _verbatim(self, address: Address, template: Draft, turns: list[Turn]) -> Response:
        drafts = {
            position: template.changed(text=turn.content, source=self._source(turn))
            for position, turn in enumerate(turns)
            if turn.role in _SOURCES and turn.content
        }
        if not drafts:
            raise Invalid("messages", _("There is no text to keep. A system message is never a memory."))
        for draft in drafts.values():
            draft.check()
        admissions = {
            position: writes.remember(self.agent, address, each) for position, each in drafts.items()
        }
        rejected = {
            position: each for position, each in admissions.items() if each.outcome == Outcome.REJECTED
        }
        results = [_result(each) for position, each in admissions.items() if position not in rejected]
        if not rejected:
            return Response(
                {"status": "SUCCEEDED", "event_id": events.finished(self.agent), "results": results}
            )
        faults = [f"messages[{position}]: {explained(each)}" for position, each in rejected.items()]
        rest = [_("The other messages were kept.")] if results else []
        return refused(" ".join(faults + rest), rejected.values(), results=results)

    def _source(self, turn: Turn) -> Source:
        source = _SOURCES[turn.role]
        unclaimable = source == Source.USER_STATEMENT and source not in self.agent.sources
        return Source.MODEL_INFERENCE if unclaimable else source


def _ids(body: dict[str, Any]) -> dict[str, str]:
    ids: dict[str, Any] = {}
    for name in shapes.IDS:
        given = {body.get(name), (body.get("filters") or {}).get(name)} - {None}
        if len(given) > 1 or "*" in given:
            raise Invalid(name, _("Give one id, which is not *."))
        if given:
            ids[name] = given.pop()
    return ids


def _result(admission: Admission) -> dict[str, Any]:
    return {
        "id": admission.memory_id,
        "data": {"memory": admission.memory.text if admission.memory else None},
        "event": events.EVENTS.get(admission.outcome, "NONE"),
        "outcome": admission.outcome,
        "reasons": [reason.code for reason in admission.reasons],
    }
