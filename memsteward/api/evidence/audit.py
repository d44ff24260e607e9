from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from audit.models import Event
from governance.grants import trail
from governance.people.subjects import find_subject
from governance.permissions import Permission
from governance.vault.keys import signer
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.web.filters import EventFilter
from workflows.evidence import proving, searches

_NEEDS = [Permission.AUDIT_READ]
_TEXT = "text/plain; charset=utf-8"
_ORIGIN = forms.CharField(required=False, help_text="A checkpoint’s first line. By default, the present log")


class EventSerializer(serializers.ModelSerializer[Event]):
    class Meta:
        model = Event
        exclude = ["id"]

    def to_representation(self, instance: Event) -> dict[str, Any]:
        return instance.as_record()


class InclusionSerializer(serializers.Serializer[Any]):
    leaf = serializers.CharField(help_text="The event’s RFC 8785 JSON, in base64")
    index = serializers.IntegerField()
    hashes = serializers.ListField(child=serializers.CharField(), help_text="The audit path, in base64")
    checkpoint = serializers.CharField()


class ConsistencySerializer(serializers.Serializer[Any]):
    old_size = serializers.IntegerField()
    hashes = serializers.ListField(child=serializers.CharField(), help_text="In base64")
    checkpoint = serializers.CharField()


class Events(ApiView):
    @endpoint(
        "List audit events",
        needs=_NEEDS,
        query={
            "subject": forms.CharField(required=False, help_text="Your id of a person"),
            "order": forms.ChoiceField(required=False, choices=[("newest", ""), ("oldest", "")]),
        },
        filters=EventFilter,
        lists=EventSerializer,
    )
    def get(self, call: Call) -> Response:
        """Newest first. Events hold ids and codes, never content."""
        events = trail.visible_events(self.actor)
        filters = {name: call.query.get(name) for name in EventFilter.base_filters}
        if external_id := call.query.get("subject"):
            subject = find_subject(self.actor, external_id)
            filters["subject_id"] = subject.id if subject else "unknown"
            events = trail.latest(self.actor, about=subject) if subject else events.none()
        order = "at" if call.query.get("order") == "oldest" else "-at"
        page = call.query.page(trail.with_time(events), order=order)
        searches.note_search(self.actor, filters)
        return page


class OneEvent(ApiView):
    @endpoint("Read an audit event", needs=_NEEDS, replies={200: EventSerializer})
    def get(self, call: Call, event_id: UUID) -> Response:
        return Response(trail.access_event(self.actor, event_id).as_record())


class Proof(ApiView):
    @endpoint("Prove that an event is in the log", needs=_NEEDS, replies={200: InclusionSerializer})
    def get(self, call: Call, event_id: UUID) -> Response:
        """An RFC 6962 inclusion proof. Until the event has been sealed, the reply is a 409."""
        return Response(proving.inclusion(self.actor.tenant_id, event_id).as_json())


class Key(ApiView):
    @endpoint("Read the verifier key", needs=_NEEDS, replies={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, call: Call) -> HttpResponse:
        """It verifies every checkpoint, export and receipt of the tenant, and never changes."""
        return HttpResponse(f"{signer(self.actor.tenant_id).verifier}\n", content_type=_TEXT)


class LatestCheckpoint(ApiView):
    @endpoint(
        "Read the latest checkpoint",
        needs=_NEEDS,
        query={"origin": _ORIGIN},
        replies={(200, "text/plain"): OpenApiTypes.STR},
    )
    def get(self, call: Call) -> HttpResponse:
        """A C2SP signed checkpoint. Keep it elsewhere: only that exposes a rewrite by the signer."""
        tree = proving.latest(self.actor.tenant_id, call.query.get("origin"))
        return HttpResponse(tree.seal.checkpoint, content_type=_TEXT)


class ConsistencyProof(ApiView):
    @endpoint(
        "Prove that the log has only grown",
        needs=_NEEDS,
        query={
            "old_size": forms.IntegerField(min_value=0, help_text="The second line of your checkpoint"),
            "origin": _ORIGIN,
        },
        replies={200: ConsistencySerializer},
    )
    def get(self, call: Call) -> Response:
        """An RFC 6962 consistency proof, from an older checkpoint to the latest."""
        tree = proving.latest(self.actor.tenant_id, call.query.get("origin"))
        return Response(proving.consistency(tree, call.query.get("old_size")).as_json())


urlpatterns = [
    path("audit/events", Events.as_view(), name="events"),
    path("audit/events/<uuid:event_id>", OneEvent.as_view(), name="event"),
    path("audit/events/<uuid:event_id>/proof", Proof.as_view(), name="event_proof"),
    path("audit/key", Key.as_view(), name="audit_key"),
    path("audit/checkpoint", LatestCheckpoint.as_view(), name="checkpoint"),
    path("audit/consistency", ConsistencyProof.as_view(), name="consistency"),
]
