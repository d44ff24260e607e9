from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from governance.models.base import found
from governance.permissions import Permission
from memories.vocabulary import Outcome
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, OnRetry, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.web.downloads import csv_download
from memsteward.web.strict import Choice, Object, String
from workflows.exchange.imports import access, refusals, running, uploading
from workflows.exchange.imports.files.dates import Order
from workflows.exchange.imports.files.mapping import Mapping
from workflows.exchange.imports.files.options import Format, Options
from workflows.exchange.imports.files.rows import Row
from workflows.models.imports import Import, ImportRefusal

_READ, _WRITE = [Permission.JOBS_READ], [Permission.IMPORTS_WRITE]

_OPTIONS: dict[str, forms.Field] = {
    "format": forms.TypedChoiceField(
        choices=[(each.value, each.value) for each in Format],
        coerce=Format,
        required=False,
        help_text="By default, recognised from the content",
    ),
    "encoding": forms.CharField(required=False, max_length=40, help_text="By default, recognised"),
    "header_row": forms.IntegerField(required=False, min_value=0, help_text="0 if no row names the columns"),
    "sheet": forms.CharField(required=False),
    "segment": forms.IntegerField(
        required=False, min_value=1, help_text="The part of a LangGraph namespace that names the person"
    ),
    "blocks": forms.CharField(
        required=False,
        help_text="The labels of the Letta blocks to take, with commas. By default, human and user",
    ),
}


class ImportChoices(Object):
    columns = serializers.DictField(
        child=String(allow_blank=True), required=False, help_text="A column by field; “” leaves a field out"
    )
    subject = String(required=False, allow_null=True, help_text="For rows that name no one")
    purpose = String(required=False, allow_null=True, help_text="For rows that name none")
    dates = Choice([each.value for each in Order], required=False, allow_null=True)
    zone = String(required=False, help_text="Of times that name none; by default UTC")
    agent = String(required=False, allow_null=True, help_text="Whose sessions threads become")


class ImportObstacleSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()


class ImportRowSerializer(serializers.Serializer[Row]):
    row = serializers.IntegerField(source="number")
    subject = serializers.CharField()
    text = serializers.CharField()
    key = serializers.CharField(allow_null=True)
    observed_at = serializers.DateTimeField(allow_null=True)
    fault = ImportObstacleSerializer(allow_null=True)


class ImportPreviewSerializer(serializers.Serializer[uploading.Preview]):
    columns = serializers.DictField(child=serializers.IntegerField(), help_text="How many rows fill each")
    mapping = ImportChoices()
    rows = ImportRowSerializer(many=True, help_text="The first few, without their secrets")
    problem = ImportObstacleSerializer(allow_null=True, help_text="What has to be chosen before it can start")


class ImportSerializer(ModelReply[Import]):
    done = serializers.IntegerField()
    dry_run = serializers.BooleanField(help_text="Whether the outcomes and refusals are a forecast")
    outcomes = serializers.DictField(child=serializers.IntegerField())

    class Meta:
        model = Import
        fields = [
            *("id", "status", "format", "encoding", "rows", "done", "dry_run", "outcomes", "uploaded_by_id"),
            *("created_at", "ended_at"),
        ]


class ImportDetailSerializer(ImportSerializer):
    preview = ImportPreviewSerializer(allow_null=True, help_text="For whoever uploaded it, until it starts")
    fault = ImportObstacleSerializer(
        allow_null=True, help_text="For whoever uploaded it, if it is unreadable"
    )


class ImportRefusalSerializer(serializers.Serializer[ImportRefusal]):
    row = serializers.IntegerField()
    outcome = serializers.ChoiceField([Outcome.REJECTED.value, Outcome.OUTDATED.value])
    code = serializers.CharField()
    message = serializers.CharField()


def _one(view: ApiView, import_id: UUID) -> Any:
    upload = access.access_import(view.actor, import_id)
    preview = uploading.preview(view.actor, upload)
    fault = access.fault_of(view.actor, upload)
    return {
        **ImportSerializer(upload).data,
        "preview": preview and ImportPreviewSerializer(preview).data,
        "fault": fault and ImportObstacleSerializer(fault).data,
    }


_RETRY = OnRetry(lambda data: data["id"], _one)


class Imports(ApiView):
    @endpoint("List imports", needs=_READ, lists=ImportSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(access.visible_imports(self.actor))

    @endpoint(
        "Upload a file to import",
        needs=_WRITE,
        takes_file=True,
        query=_OPTIONS,
        replies={201: ImportDetailSerializer},
        retry=_RETRY,
    )
    def post(self, call: Call) -> Response:
        """Nothing is imported until it is started. A file that waits for a day is removed.

        A large workbook or archive has the status `reading` at first, and then `ready` or `unreadable`.
        """
        options = Options(**{name: call.query.get(name) for name in _OPTIONS})
        upload = uploading.upload_file(self.actor, found(call.file), options, Mapping())
        return Response(_one(self, upload.id), 201)


class OneImport(ApiView):
    @endpoint("Read an import and its progress", needs=_READ, replies={200: ImportDetailSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(_one(self, id))

    @endpoint(
        "Choose how a file is read", needs=_WRITE, body=ImportChoices, replies={200: ImportDetailSerializer}
    )
    def patch(self, call: Call, id: UUID) -> Response:
        return Response(_one(self, uploading.choose(self.actor, id, **call.body).id))


class DryRun(ApiView):
    @endpoint(
        "Try an import without storing", needs=_WRITE, replies={202: ImportDetailSerializer}, retry=_RETRY
    )
    def post(self, call: Call, id: UUID) -> Response:
        return Response(_one(self, running.start(self.actor, id, dry_run=True).id), 202)


class Start(ApiView):
    @endpoint("Start an import", needs=_WRITE, replies={202: ImportDetailSerializer}, retry=_RETRY)
    def post(self, call: Call, id: UUID) -> Response:
        return Response(_one(self, running.start(self.actor, id).id), 202)


class Cancel(ApiView):
    @endpoint("Cancel an import", needs=_WRITE, replies={200: ImportDetailSerializer}, retry=_RETRY)
    def post(self, call: Call, id: UUID) -> Response:
        """Removes the file. What has been imported stays."""
        return Response(_one(self, running.cancel(self.actor, id).id))


class Refusals(ApiView):
    @endpoint("List an import’s refused rows", needs=_READ, lists=ImportRefusalSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        return call.query.page(access.access_import(self.actor, id).refusals.all(), order="created_at")


class ExportRefusals(ApiView):
    @endpoint("Export an import’s refused rows", needs=_READ, replies={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, call: Call, id: UUID) -> HttpResponseBase:
        return csv_download(
            f"refused-{id}", refusals.as_csv(refusals.of(access.access_import(self.actor, id)))
        )


urlpatterns = [
    path("imports", Imports.as_view(), name="imports"),
    path("imports/<uuid:id>", OneImport.as_view(), name="import"),
    path("imports/<uuid:id>/dry-run", DryRun.as_view(), name="try_import"),
    path("imports/<uuid:id>/start", Start.as_view(), name="start_import"),
    path("imports/<uuid:id>/cancel", Cancel.as_view(), name="cancel_import"),
    path("imports/<uuid:id>/refusals", Refusals.as_view(), name="import_refusals"),
    path("imports/<uuid:id>/refusals.csv", ExportRefusals.as_view(), name="export_import_refusals"),
]
