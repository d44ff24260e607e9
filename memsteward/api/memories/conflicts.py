from functools import partial
from typing import Any
from uuid import UUID

from django import forms
from rest_framework import serializers
from rest_framework.response import Response

from governance.actors import StaffActor
from governance.people.subjects import find_subject
from governance.permissions import Permission
from memories.access import conflicts as listing
from memories.conflicts import reinstating, resolving
from memories.conflicts.groups.of_conflicts import Groups
from memories.models import Conflict
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.memories.shapes import optional
from memsteward.web.filters import ConflictFilter
from memsteward.web.strict import Choice, Object, String, Time

_READ = [Permission.MEMORIES_READ, Permission.REVIEWS_DECIDE]
_DECIDE = [Permission.CONSENTS_WRITE, Permission.REVIEWS_DECIDE]


class ResolutionRequest(Object):
    resolution = Choice(Conflict.Resolution.values)
    seen = String(**optional(help_text="From the conflict as you read it; a 409 if either side has changed"))
    text = String(default="", help_text="For a merge: the new wording")
    since = Time(**optional(help_text="For keeping both: when the newer became true"))


class ConflictSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    group = serializers.SerializerMethodField(
        help_text="For staff: shared by open conflicts that are connected"
    )
    kind = serializers.ChoiceField(Conflict.Kind.values)
    rule = serializers.CharField()
    memories = serializers.SerializerMethodField(help_text="The older, then the newer")
    seen = serializers.CharField()
    resolution = serializers.ChoiceField(Conflict.Resolution.values, allow_blank=True)
    outdates = serializers.BooleanField(help_text="The newer probably replaces the older")
    automatic = serializers.BooleanField(
        help_text="We set the older aside. Undoing that dismisses the conflict"
    )
    is_exception = serializers.BooleanField(help_text="The wider one lost, in the narrower one’s scope only")
    merge_waits = serializers.BooleanField(help_text="It stays open until the merged wording is approved")
    merge_failed = serializers.BooleanField(help_text="The merged wording was turned down")
    asked_id = serializers.UUIDField(allow_null=True)
    advice = serializers.ChoiceField(
        Conflict.Resolution.values, allow_blank=True, help_text="Of the person asked"
    )
    created_at = serializers.DateTimeField()
    resolved_at = serializers.DateTimeField(allow_null=True)

    def get_group(self, conflict: Conflict) -> str | None:
        return str(group) if (group := self.context["groups"].get(conflict.id)) else None

    def get_memories(self, conflict: Conflict) -> list[str]:
        return [str(memory.id) for memory in conflict.sides]


_CHANGES: dict[str, Any] = {"replies": {200: ConflictSerializer}, "retry": VERBATIM}


def _present(view: ApiView, rows: list[Conflict]) -> Any:
    groups = Groups(view.actor).of_conflict if isinstance(view.actor, StaffActor) else {}
    return ConflictSerializer(rows, many=True, context={"groups": groups}).data


def _one(view: ApiView, conflict_id: UUID) -> Response:
    return Response(_present(view, [listing.access_conflict(view.actor, conflict_id)])[0])


class Conflicts(ApiView):
    @endpoint(
        "List conflicts",
        needs=_READ,
        query={
            "subject": forms.CharField(required=False, help_text="Without it: those between shared memories")
        },
        filters=ConflictFilter,
        lists=ConflictSerializer,
    )
    def get(self, call: Call) -> Response:
        if external_id := call.query.get("subject"):
            rows = listing.conflicts_of(self.actor, find_subject(self.agent, external_id))
        else:
            rows = listing.own_or_shared(self.actor)
        return call.query.page(rows, partial(_present, self))


class OneConflict(ApiView):
    @endpoint("Read a conflict", needs=_READ, replies={200: ConflictSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return _one(self, id)


class Resolve(ApiView):
    @endpoint("Resolve a conflict", needs=_DECIDE, body=ResolutionRequest, **_CHANGES)
    def post(self, call: Call, id: UUID) -> Response:
        """Staff decide between shared memories; a host passes on the person's decision about their own."""
        resolving.resolve(self.actor, id, Conflict.Resolution(call.body.pop("resolution")), **call.body)
        return _one(self, id)


class Undo(ApiView):
    @endpoint("Undo a resolution", needs=_DECIDE, **_CHANGES)
    def post(self, call: Call, id: UUID) -> Response:
        resolving.undo(self.actor, id)
        return _one(self, id)


class Ask(ApiView):
    @endpoint("Ask the person", needs=[Permission.MEMORIES_WRITE, Permission.REVIEWS_DECIDE], **_CHANGES)
    def post(self, call: Call, id: UUID) -> Response:
        """It then counts among what waits for them in the portal."""
        resolving.ask_person(self.actor, id)
        return _one(self, id)


class Reinstate(ApiView):
    @endpoint(
        "Bring back a shared memory", needs=[Permission.REVIEWS_DECIDE], replies={204: None}, retry=VERBATIM
    )
    def post(self, call: Call, id: UUID) -> Response:
        """For one that lost a conflict to a memory that is gone, which leaves no decision to undo."""
        reinstating.reinstate(self.staff, id)
        return Response(status=204)
