from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import READ_SETUP, WRITE_SETUP
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.web.downloads import csv_download
from memsteward.web.strict import Integer, Object, String
from workflows.exchange.connections import flags, scans, setup
from workflows.models.connections import Flag, Pass


class NewScan(Object):
    stale_days = Integer(required=False, help_text=f"By default {scans.DEFAULT_STALE_DAYS}")


class NewConnectionImport(Object):
    purpose = String(required=False)


class PassSerializer(ModelReply[Pass]):
    status = serializers.CharField(help_text="running, waiting, stopped or completed")
    counts = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="`items`, and the items by a scan’s reason or an import’s outcome. A zero is left out",
    )

    class Meta:
        model = Pass
        fields = [
            *("id", "connection_id", "aim", "status", "stale_days", "purpose", "counts", "problem"),
            *("created_at", "finished_at"),
        ]


class FlagSerializer(serializers.Serializer[Flag]):
    item = serializers.CharField(source="reference", help_text="Its id in the store, less the person’s")
    reasons = serializers.ListField(child=serializers.CharField())
    types = serializers.ListField(child=serializers.CharField())


class Scan(ApiView):
    @endpoint(
        "Scan a connection", needs=WRITE_SETUP, body=NewScan, replies={202: PassSerializer}, retry=VERBATIM
    )
    def post(self, call: Call, id: UUID) -> Response:
        """Reads the whole store for a report. It changes nothing there, and keeps no text."""
        return Response(PassSerializer(scans.start_scan(self.actor, id, **call.body)).data, 202)


class Import(ApiView):
    @endpoint(
        "Import a connection",
        needs=WRITE_SETUP,
        body=NewConnectionImport,
        replies={202: PassSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """Puts every item through admission. Importing again adds only what is new."""
        return Response(PassSerializer(scans.start_import(self.actor, id, **call.body)).data, 202)


class Passes(ApiView):
    @endpoint("List a connection’s scans and imports", needs=READ_SETUP, lists=PassSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        return call.query.page(setup.access_connection(self.actor, id).passes.all())


class OnePass(ApiView):
    @endpoint("Read a connection’s scan or import", needs=READ_SETUP, replies={200: PassSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(PassSerializer(scans.access_pass(self.actor, id)).data)


class Stop(ApiView):
    @endpoint(
        "Stop a connection’s scan or import",
        needs=WRITE_SETUP,
        replies={200: PassSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        return Response(PassSerializer(scans.stop_pass(self.actor, id)).data)


class Flags(ApiView):
    @endpoint("List the items that were flagged or left out", needs=READ_SETUP, lists=FlagSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        return call.query.page(scans.access_pass(self.actor, id).flags.all())


class ExportFlags(ApiView):
    @endpoint("Export the same as CSV", needs=READ_SETUP, replies={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, call: Call, id: UUID) -> StreamingHttpResponse:
        run = scans.access_pass(self.actor, id)
        return csv_download(f"{run.aim}-{id}", flags.export(self.actor, run))
