from contextlib import suppress
from typing import Any
from uuid import UUID

from django import forms
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.response import Response

from governance.errors import NotFound
from governance.people.subjects import find_subject
from governance.permissions import Permission
from governance.vocabulary import Scope
from memories.access import grants, reading
from memories.access.loaders import access_memory, snapshots_of_versions, versions_of
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.lifecycle import deletion, restrictions
from memories.models import Memory, Version
from memories.vocabulary import Outcome
from memories.writing import writes
from memories.writing.outcomes import Admission
from memsteward.api.core.base import ApiView, problem_response
from memsteward.api.core.endpoint import VERBATIM, Call, OnRetry, endpoint
from memsteward.api.core.parsing import read_json
from memsteward.api.memories import shapes
from memsteward.web.errors import PROBLEM_JSON, problem
from memsteward.web.filters import MemoryFilter

_STATUS = {Outcome.STORED: 201, Outcome.PENDING_REVIEW: 202, Outcome.PENDING_CONSENT: 202}
_DELETE = [Permission.MEMORIES_DELETE, Permission.SHARED_DELETE]
_PAUSE = [Permission.CONSENTS_WRITE, Permission.SHARED_DELETE]

ADMISSION_REPLIES: dict[int | tuple[int, str], Any] = {
    **dict.fromkeys((200, 201, 202), shapes.AdmissionSerializer),
    (422, PROBLEM_JSON): shapes.RejectionSerializer,
}


def admission_reply(admission: Admission) -> Response:
    data = {
        "outcome": admission.outcome,
        "reasons": [shapes.ReasonSerializer(reason).data for reason in admission.reasons],
    }
    if admission.outcome == Outcome.REJECTED:
        detail = " ".join(reason.message for reason in admission.reasons)
        return problem_response(problem(422, "rejected", detail, **data, memory=None))
    shown = admission.memory
    memory = shapes.present([shown], admission.person)[0] if shown else {"id": str(admission.memory_id)}
    return Response(data | {"memory": memory}, _STATUS.get(admission.outcome, 200))


def _keep(data: dict[str, Any]) -> dict[str, Any]:
    return data | {"memory": {"id": data["memory"]["id"]}, "shown": len(data["memory"]) > 1}


def _rebuild(view: ApiView, kept: dict[str, Any]) -> dict[str, Any]:
    if kept.pop("shown"):
        subject = read_json(view.request._request).get("subject")
        with suppress(NotFound):
            person = find_subject(view.actor, subject) if subject is not None else None
            memory = reading.read_memory(view.actor, kept["memory"]["id"], person.id if person else None)
            if memory.content:
                kept["memory"] = shapes.present([memory])[0]
    return kept


ADMISSION_RETRY = OnRetry(_keep, _rebuild)


class Memories(ApiView):
    @endpoint(
        "List memories",
        needs=reading.READ,
        query={
            "subject": forms.CharField(required=False, help_text="Your id of the person"),
            "scope": forms.ChoiceField(required=False, choices=Scope.choices, help_text="By default, user"),
        },
        filters=MemoryFilter,
        lists=shapes.MemorySerializer,
    )
    def get(self, call: Call) -> Response:
        """One person's private memories, or those of a shared scope. For a person's, staff need a grant."""

        def present(memories: list[Memory]) -> list[dict[str, Any]]:
            return shapes.present(reading.read_listed(self.actor, memories, call.query.get("subject")))

        self.actor = grants.to_list(self.actor, call.query.get("subject"))
        scope = call.query.get("scope") or (Scope.TEAM if call.query.get("team") else None)
        with reading.listing(self.actor, call.query.get("subject"), scope) as memories:
            return call.query.page(memories, present)

    @endpoint(
        "Write a memory",
        needs=writes.WRITE,
        body=shapes.NewMemory,
        replies=ADMISSION_REPLIES,
        retry=ADMISSION_RETRY,
    )
    def post(self, call: Call) -> Response:
        """Admission stores it (201), knows it already (200), holds it (202) or refuses it (422)."""
        where = {name: call.body.pop(name, None) for name in ("subject", "team", "application", "purpose")}
        address = Address(scope=Scope(call.body.pop("scope", None) or Scope.USER), **where)
        draft = Draft(Content(call.body["text"])).changed(**shapes.changes_in(call.body))
        return admission_reply(writes.remember(self.actor, address, draft))

    @endpoint(
        "Delete all of a person’s memories",
        needs=[Permission.MEMORIES_DELETE],
        query={"subject": forms.CharField(help_text="Your id of the person")},
        replies={200: inline_serializer("Deleted", {"deleted": serializers.IntegerField()})},
    )
    def delete(self, call: Call) -> Response:
        """Their private memories, for the agent's purposes."""
        return Response({"deleted": deletion.delete_memories_of(self.actor, call.query.get("subject") or "")})


class OneMemory(ApiView):
    @endpoint(
        "Read a memory",
        needs=reading.READ,
        granted=grants.to_read,
        replies={200: shapes.MemorySerializer},
    )
    def get(self, call: Call, id: UUID) -> Response:
        return Response(shapes.present([reading.read_memory(self.actor, id)])[0])

    @endpoint(
        "Correct a memory",
        needs=writes.WRITE,
        granted=grants.to_correct,
        body=shapes.MemoryChange,
        replies=ADMISSION_REPLIES,
    )
    def patch(self, call: Call, id: UUID) -> Response:
        """Makes a new version, through admission. Fields left out carry over; null clears one."""
        subject = call.body.pop("subject", None)
        return admission_reply(writes.correct(self.actor, id, shapes.changes_in(call.body), subject))

    @endpoint(
        "Delete a memory",
        needs=_DELETE,
        granted=grants.to_pause_or_delete,
        query={
            "block_relearning": forms.ChoiceField(
                required=False,
                choices=[("true", ""), ("false", "")],
                help_text="Also refuse its keys, its wordings and rewordings of them from now on",
            )
        },
        replies={204: None},
    )
    def delete(self, call: Call, id: UUID) -> Response:
        """No one can read it, or a copy that its person shared, from now on. A job removes its versions."""
        deletion.delete_memory(self.actor, id, block_relearning=call.query.get("block_relearning") == "true")
        return Response(status=204)


class Versions(ApiView):
    @endpoint(
        "List a memory’s versions",
        needs=reading.READ,
        granted=grants.to_read,
        lists=shapes.VersionSerializer,
    )
    def get(self, call: Call, id: UUID) -> Response:
        """Oldest first."""

        def present(versions: list[Version]) -> Any:
            snapshots = snapshots_of_versions(self.actor, versions)
            return shapes.VersionSerializer(reading.note_reading(self.actor, snapshots), many=True).data

        with access_memory(self.actor, id) as memory:
            return call.query.page(versions_of(memory), present, order="created_at")


class Pause(ApiView):
    @endpoint(
        "Pause a memory",
        needs=_PAUSE,
        granted=grants.to_pause_or_delete,
        replies={204: None},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """It is kept, and no agent gets it. A host does this to pass on the person's choice."""
        restrictions.set_paused(self.actor, id, True)
        return Response(status=204)


class Resume(ApiView):
    @endpoint(
        "Resume a paused memory",
        needs=_PAUSE,
        granted=grants.to_pause_or_delete,
        replies={204: None},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        restrictions.set_paused(self.actor, id, False)
        return Response(status=204)
