from typing import Any

from django import forms
from django.conf import settings
from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.web.links import path_of
from workflows.compliance.reports import catalogue
from workflows.compliance.reports.parts import Cell, Link, Mark, Section

_READ = [Permission.REPORTS_READ]


class ReportSectionSerializer(serializers.Serializer[Section]):
    name = serializers.CharField()
    heading = serializers.CharField()
    note = serializers.CharField()
    columns = serializers.DictField(child=serializers.CharField(), help_text="Each field’s heading")
    rows = serializers.SerializerMethodField(help_text="A state is {text, tone}, and a link {text, url}")

    def get_rows(self, section: Section) -> list[dict[str, Any]]:
        return [{name: _plain(cell) for name, cell in row.items()} for row in section.rows]


class ReportSerializer(serializers.Serializer[catalogue.Report]):
    name = serializers.ChoiceField(list(catalogue.KINDS))
    title = serializers.CharField(source="kind.title")
    lead = serializers.CharField(source="kind.lead")
    made_at = serializers.DateTimeField()
    since = serializers.DateField(source="period.since", allow_null=True)
    until = serializers.DateField(source="period.until", allow_null=True)
    sections = ReportSectionSerializer(many=True)


def _plain(cell: Cell) -> Any:
    match cell:
        case Mark():
            return {"text": cell.text, "tone": cell.tone}
        case Link():
            return {"text": cell.text, "url": settings.SITE_URL + path_of(cell)}
    return cell


class OneReport(ApiView):
    @endpoint(
        "Read a report",
        needs=_READ,
        query={
            "since": forms.DateField(required=False, help_text="By default, a year before `until`"),
            "until": forms.DateField(required=False, help_text="By default, today"),
        },
        replies={200: ReportSerializer},
    )
    def get(self, call: Call, name: str) -> Response:
        """One of readiness, processing, retention, requests and lookups. The last two cover a period."""
        report = catalogue.make(self.actor, name, call.query.get("since"), call.query.get("until"))
        return Response(ReportSerializer(report).data)


urlpatterns = [path("reports/<slug:name>", OneReport.as_view(), name="report")]
