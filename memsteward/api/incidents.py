from typing import Any
from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from governance.vocabulary import Source
from memories.models import Use
from memsteward.api.base import ApiView
from memsteward.api.endpoint import NO_EFFECT, VERBATIM, Call, Replay, endpoint
from memsteward.downloads import csv_download
from memsteward.strict import Choice, Id, List, Object, String, Time
from workflows.incidents import closing, exposure, opening
from workflows.models.incidents import Incident, IncidentItem

_READ, _WRITE = [Permission.INCIDENTS_READ], [Permission.INCIDENTS_WRITE]


class SuspicionRequest(Object):
    since = Time()
    until = Time(required=False)
    agent_id = Id(required=False)
    key_id = Id(required=False)
    source = Choice(Source.values, required=False)  # type: ignore[assignment]
    source_ref = String(required=False, help_text="A source reference, or the start of one")


class NewIncident(SuspicionRequest):
    title = String()


class ItemDecision(Object):
    decision = Choice(list(closing.DECISIONS))
    items = List(Id(), required=False, help_text="By default, all that are undecided")


class PreviewSerializer(serializers.Serializer[opening.Preview]):
    memories = serializers.IntegerField()
    derived = serializers.IntegerField()
    shared = serializers.IntegerField()
    recalls = serializers.IntegerField()
    people = serializers.IntegerField()


class IncidentSerializer(serializers.Serializer[Incident]):
    id = serializers.UUIDField()
    title = serializers.CharField()
    agent_id = serializers.UUIDField(allow_null=True)
    key_id = serializers.UUIDField(allow_null=True)
    source_type = serializers.CharField(source="source", allow_blank=True)
    source_ref = serializers.CharField(allow_null=True)
    since = serializers.DateTimeField()
    until = serializers.DateTimeField()
    created_at = serializers.DateTimeField()
    closed_at = serializers.DateTimeField(allow_null=True)


class ItemSerializer(serializers.Serializer[IncidentItem]):
    id = serializers.UUIDField()
    memory_id = serializers.UUIDField()
    versions = serializers.ListField(child=serializers.IntegerField(), source="numbers")
    derived = serializers.BooleanField()
    outcome = serializers.ChoiceField(IncidentItem.Outcome.values, allow_blank=True)


class ExposureSerializer(serializers.Serializer[Use]):
    created_at = serializers.DateTimeField()
    trace_id = serializers.UUIDField()
    agent_id = serializers.UUIDField(source="trace.agent_id")
    subject = serializers.CharField(source="trace.subject.external_id", allow_null=True)
    answer_id = serializers.CharField(source="trace.answer_id", allow_null=True)
    memory_id = serializers.UUIDField()
    version = serializers.IntegerField()
    used = serializers.BooleanField(allow_null=True)


class TalliedSerializer(serializers.Serializer[Any]):
    decided = serializers.IntegerField()
    undecided = serializers.IntegerField(help_text="Those with no earlier version to roll back to")


def _one(view: ApiView, incident_id: UUID) -> Any:
    return IncidentSerializer(opening.access_incident(view.actor, incident_id)).data


class Incidents(ApiView):
    @endpoint("List incidents", needs=_READ, lists=IncidentSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(opening.visible_incidents(self.actor))

    @endpoint(
        "Open an incident",
        needs=_WRITE,
        body=NewIncident,
        replies={201: IncidentSerializer},
        replay=Replay(lambda data: data["id"], _one),
    )
    def post(self, call: Call) -> Response:
        """Quarantines all that matches, and all that derives from it, before it returns."""
        incident = opening.open_incident(self.actor, call.body.pop("title"), opening.Suspicion(**call.body))
        return Response(_one(self, incident.id), 201)


class PreviewIncident(ApiView):
    @endpoint(
        "Preview an incident",
        needs=_WRITE,
        body=SuspicionRequest,
        replies={200: PreviewSerializer},
        replay=NO_EFFECT,
    )
    def post(self, call: Call) -> Response:
        return Response(PreviewSerializer(opening.preview(self.actor, opening.Suspicion(**call.body))).data)


class OneIncident(ApiView):
    @endpoint("Read an incident", needs=_READ, replies={200: IncidentSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(_one(self, id))


class Items(ApiView):
    @endpoint("List an incident’s memories", needs=_READ, lists=ItemSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        return call.query.page(opening.access_incident(self.actor, id).items.all())


class Exposures(ApiView):
    @endpoint("List an incident’s exposures", needs=_READ, lists=ExposureSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        return call.query.page(exposure.exposures_of(opening.access_incident(self.actor, id)))


class ExportExposures(ApiView):
    @endpoint("Export an incident’s exposures", needs=_READ, replies={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, call: Call, id: UUID) -> StreamingHttpResponse:
        return csv_download(
            f"exposures-{id}", exposure.export(self.actor, opening.access_incident(self.actor, id))
        )


class DecideItems(ApiView):
    @endpoint(
        "Release, roll back or delete",
        needs=_WRITE,
        body=ItemDecision,
        replies={200: TalliedSerializer},
        replay=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        results = closing.decide(
            self.actor, id, closing.DECISIONS[call.body["decision"]], call.body.get("items")
        )
        return Response({"decided": results.total() - results[""], "undecided": results[""]})
