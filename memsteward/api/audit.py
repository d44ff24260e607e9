from uuid import UUID

from django import forms
from rest_framework import serializers
from rest_framework.response import Response

from audit.models import Event
from governance import trail
from governance.permissions import Permission
from governance.subjects import find_subject
from memsteward.api.base import ApiView
from memsteward.api.endpoint import Call, endpoint
from memsteward.filters import EventFilter

_NEEDS = [Permission.AUDIT_READ]


class EventSerializer(serializers.ModelSerializer[Event]):
    class Meta:
        model = Event
        exclude = ["id"]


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
        if external_id := call.query.get("subject"):
            subject = find_subject(self.actor, external_id)
            events = events.filter(subject_id=subject.id) if subject else events.none()
        order = "timestamp" if call.query.get("order") == "oldest" else "-timestamp"
        return call.query.page(events, order=order)


class OneEvent(ApiView):
    @endpoint("Read an audit event", needs=_NEEDS, replies={200: EventSerializer})
    def get(self, call: Call, event_id: UUID) -> Response:
        return Response(EventSerializer(trail.access_event(self.actor, event_id)).data)
