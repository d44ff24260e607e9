from typing import Any
from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from audit.models import Appearance
from governance.permissions import Permission
from governance.vocabulary import Source
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import NO_EFFECT, VERBATIM, Call, OnRetry, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.api.memories.traces import DeliverySerializer
from memsteward.web.downloads import csv_download
from memsteward.web.strict import Choice, Id, List, Object, String, Time
from workflows.compliance.incidents import closing, exposure, opening
from workflows.compliance.incidents.suspects import Suspicion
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


class Reinstatement(Object):
    memories = List(Id(), required=False, help_text="By default, all that are on offer")


class ReachSerializer(serializers.Serializer[Any]):
    recalls = serializers.IntegerField()
    reads = serializers.IntegerField(help_text="By any other route, such as a list, a key or an id")
    people = serializers.IntegerField(help_text="Everyone whose agent was given the text, by any route")
    unnamed_reads = serializers.IntegerField(
        help_text="Reads that named no person, so `people` may be too low"
    )
    people_elsewhere = serializers.IntegerField(
        help_text="Of `people`, those in other organisations, whom a global memory reached"
    )
    trail_has_gaps = serializers.BooleanField(
        help_text="Retention or a restore has taken events of this period, so each figure may be too low"
    )


class PreviewSerializer(ReachSerializer):
    memories = serializers.IntegerField()
    derived = serializers.IntegerField()
    shared = serializers.IntegerField()


class IncidentSerializer(ModelReply[Incident]):
    source_type = serializers.CharField(source="source", allow_blank=True)

    class Meta:
        model = Incident
        fields = [
            *("id", "title", "agent_id", "key_id", "source_type", "source_ref", "since", "until"),
            *("created_at", "closed_at"),
        ]


class ItemSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    memory_id = serializers.UUIDField()
    versions = serializers.ListField(child=serializers.IntegerField(), source="numbers")
    derived = serializers.BooleanField()
    outcome = serializers.ChoiceField(IncidentItem.Outcome.values, allow_blank=True)
    quarantined = serializers.SerializerMethodField(help_text="At this moment, by this incident or another")

    def get_quarantined(self, item: IncidentItem) -> bool:
        memory = self.context["living"].get(item.memory_id)
        return bool(memory and memory.is_quarantined)


class ExposureSerializer(DeliverySerializer):
    subject_id = serializers.UUIDField(
        source="person_id", allow_null=True, help_text="Null if the agent did not say whom it worked for"
    )
    subject = serializers.CharField(
        source="person.external_id", allow_null=True, help_text="Null also once they have been erased"
    )
    answer_id = serializers.CharField(source="trace.answer_id", allow_null=True)
    memory_id = serializers.UUIDField()


class TalliedSerializer(serializers.Serializer[closing.Tally]):
    decided = serializers.IntegerField()
    outcomes = serializers.DictField(child=serializers.IntegerField(), help_text="How the decided ones ended")
    undecided = serializers.IntegerField(help_text="Those with no earlier version to roll back to")
    still_quarantined = serializers.IntegerField(help_text="Decided here, and held by another incident")


class SetAsideSerializer(serializers.Serializer[Any]):
    memories = serializers.ListField(child=serializers.UUIDField())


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
        retry=OnRetry(lambda data: data["id"], _one),
    )
    def post(self, call: Call) -> Response:
        """Quarantines all that matches, and all that derives from it, before it returns."""
        incident = opening.open_incident(self.actor, call.body.pop("title"), Suspicion(**call.body))
        return Response(_one(self, incident.id), 201)


class PreviewIncident(ApiView):
    @endpoint(
        "Preview an incident",
        needs=_WRITE,
        body=SuspicionRequest,
        replies={200: PreviewSerializer},
        retry=NO_EFFECT,
    )
    def post(self, call: Call) -> Response:
        preview = opening.preview(self.actor, Suspicion(**call.body))
        return Response(PreviewSerializer(vars(preview) | vars(preview.reach)).data)


class OneIncident(ApiView):
    @endpoint("Read an incident", needs=_READ, replies={200: IncidentSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(_one(self, id))


class Items(ApiView):
    @endpoint("List an incident’s memories", needs=_READ, lists=ItemSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        def present(items: list[IncidentItem]) -> Any:
            living = opening.living([item.memory_id for item in items])
            return ItemSerializer(items, many=True, context={"living": living}).data

        return call.query.page(opening.access_incident(self.actor, id).items.all(), present)


class Exposures(ApiView):
    @endpoint("List an incident’s exposures", needs=_READ, lists=ExposureSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        """Each time that one of this organisation's agents got a suspect version, by any route."""
        incident = opening.access_incident(self.actor, id)

        def present(rows: list[Appearance]) -> Any:
            return ExposureSerializer(exposure.describe(self.actor, incident, rows), many=True).data

        return call.query.page(exposure.uses_of(incident.items.all()), present, order="-timestamp")


class Reach(ApiView):
    @endpoint("Count an incident’s exposures", needs=_READ, replies={200: ReachSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        incident = opening.access_incident(self.actor, id)
        return Response(ReachSerializer(exposure.reach_of(list(incident.items.all()), incident.since)).data)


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
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        outcome = closing.DECISIONS[call.body["decision"]]
        return Response(
            TalliedSerializer(closing.decide(self.actor, id, outcome, call.body.get("items"))).data
        )


class SetAside(ApiView):
    @endpoint("List what an incident can bring back", needs=_READ, replies={200: SetAsideSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """The memories that lost a conflict to one that the incident has deleted or rolled back."""
        offered = closing.set_aside(opening.access_incident(self.actor, id))
        return Response({"memories": [memory.id for memory in offered]})


class Reinstate(ApiView):
    @endpoint(
        "Bring back what was set aside",
        needs=_WRITE,
        body=Reinstatement,
        replies={200: SetAsideSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        back = closing.reinstate(self.actor, id, call.body.get("memories"))
        return Response({"memories": [memory.id for memory in back]})
