"""The audit log in bulk, and its state."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import StreamingHttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from governance.errors import Invalid
from governance.grants import trail
from governance.models.base import found
from governance.people.subjects import find_subject
from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.evidence.audit import EventSerializer
from memsteward.web.downloads import export_download, pack_download
from memsteward.web.filters import EventFilter
from workflows.compliance.packs import Matter
from workflows.evidence import feed, restarts, searches, verification
from workflows.evidence.exports import Format
from workflows.evidence.ocsf import as_ocsf
from workflows.evidence.status import Status, status_of
from workflows.models.evidence import Verification

_NEEDS = [Permission.AUDIT_READ]
_SUBJECT = forms.CharField(required=False, help_text="Your id of a person")
_MATTERS = {"subject_id": Matter.PERSON, "trace_id": Matter.ANSWER, "incident_id": Matter.INCIDENT}


class FeedSerializer(serializers.Serializer[Any]):
    results = EventSerializer(many=True)
    cursor = serializers.CharField(
        help_text="Keep it once you have stored the results, and send it next time"
    )
    has_more = serializers.BooleanField()


class VerificationSerializer(serializers.Serializer[Verification]):
    id = serializers.UUIDField()
    status = serializers.CharField(help_text="running, verified or failed")
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)
    checked = serializers.IntegerField(help_text="Entries so far")
    finding = serializers.JSONField(allow_null=True, help_text="The first bad entry")
    message = serializers.CharField(allow_blank=True)


class LogSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    origin = serializers.CharField()
    size = serializers.IntegerField()
    started_at = serializers.DateTimeField()
    cause = serializers.CharField(allow_null=True, help_text="restored or turned_back; null for the first")
    lost = serializers.IntegerField(help_text="Signed entries that the database no longer had")
    explained = serializers.BooleanField()


class LogStatusSerializer(serializers.Serializer[Status]):
    sealed = serializers.IntegerField()
    sealed_at = serializers.DateTimeField(allow_null=True)
    unsealed = serializers.IntegerField()
    is_stalled = serializers.BooleanField(help_text="An event has waited for over a minute")
    is_interrupted = serializers.BooleanField(help_text="A verification began, and its job failed. Ask again")
    verified = VerificationSerializer(allow_null=True)
    logs = serializers.SerializerMethodField()

    @extend_schema_field(LogSerializer(many=True))
    def get_logs(self, status: Status) -> list[dict[str, Any]]:
        return [
            {
                "number": tree.log.number,
                "origin": tree.log.origin,
                "size": tree.seal.size,
                "started_at": tree.log.started_at,
                "cause": restart.cause if restart else None,
                "lost": restart.lost if restart else 0,
                "explained": restart.is_explained if restart else True,
            }
            for tree, restart in status.logs
        ]


class Export(ApiView):
    @endpoint(
        "Export audit events",
        needs=_NEEDS,
        query={"format": forms.ChoiceField(required=False, choices=Format.choices), "subject": _SUBJECT},
        filters=EventFilter,
        replies={(200, "application/x-ndjson"): OpenApiTypes.STR, (200, "text/csv"): OpenApiTypes.STR},
    )
    def get(self, call: Call) -> StreamingHttpResponse:
        """Streamed, oldest first. The default, `jsonl`, is what `memsteward audit verify` checks."""
        events, filters = trail.visible_events(self.actor), {}
        if external_id := call.query.get("subject"):
            subject = found(find_subject(self.actor, external_id))
            events, filters = trail.latest(self.actor, about=subject), {"subject_id": subject.id}
        chosen = EventFilter(self.request.GET, events)
        return export_download(self.actor, Format(call.query.get("format") or Format.JSONL), chosen, filters)


class Feed(ApiView):
    @endpoint(
        "Follow the audit log",
        needs=_NEEDS,
        query={
            "cursor": forms.CharField(
                required=False, help_text="Left out, from the start; `now`, from the end"
            ),
            "limit": forms.IntegerField(
                required=False, min_value=1, max_value=1000, help_text="By default, 500"
            ),
            "format": forms.ChoiceField(required=False, choices=[("json", ""), ("ocsf", "")]),
        },
        replies={200: FeedSerializer},
    )
    def get(self, call: Call) -> Response:
        """For a SIEM: sealed events in the order of the tree, so that none that commits late is skipped."""
        given, tenant_id = call.query.get("cursor") or str(feed.Cursor()), self.actor.tenant_id
        cursor = feed.end(tenant_id) if given == "now" else feed.Cursor.parse(given)
        stretch = feed.read(tenant_id, cursor, call.query.get("limit") or 500)
        searches.note_feed(self.actor)
        in_ocsf = call.query.get("format") == "ocsf"
        results = [as_ocsf(event) if in_ocsf else event.as_record() for _position, event in stretch.events]
        return Response({"results": results, "cursor": str(stretch.cursor), "has_more": stretch.has_more})


class Pack(ApiView):
    @endpoint(
        "Make an evidence pack",
        needs=_NEEDS,
        query={"subject": _SUBJECT, **{name: forms.UUIDField(required=False) for name in _MATTERS}},
        replies={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, call: Call) -> StreamingHttpResponse:
        """Name one person, one answer (by its trace) or one incident. The pack holds no content."""
        given = [name for name in ("subject", *_MATTERS) if call.query.get(name)]
        if len(given) != 1:
            raise Invalid("query", _("Give exactly one of subject, subject_id, trace_id and incident_id."))
        value = call.query.get(given[0])
        if given == ["subject"]:
            return pack_download(self.actor, Matter.PERSON, found(find_subject(self.actor, value)).id)
        return pack_download(self.actor, _MATTERS[given[0]], value)


class LogStatus(ApiView):
    @endpoint("See how the log stands", needs=_NEEDS, replies={200: LogStatusSerializer})
    def get(self, call: Call) -> Response:
        return Response(LogStatusSerializer(status_of(self.actor)).data)


class Verifications(ApiView):
    @endpoint("List verifications", needs=_NEEDS, lists=VerificationSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(verification.visible_verifications(self.actor))

    @endpoint("Verify the log", needs=_NEEDS, replies={202: VerificationSerializer}, retry=VERBATIM)
    def post(self, call: Call) -> Response:
        """Starts a job, or joins the one that is running."""
        return Response(VerificationSerializer(verification.ask_for_verification(self.actor)).data, 202)


class OneVerification(ApiView):
    @endpoint("Read a verification", needs=_NEEDS, replies={200: VerificationSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(VerificationSerializer(verification.access_verification(self.actor, id)).data)


class AcknowledgeLoss(ApiView):
    @endpoint("Acknowledge lost events", needs=restarts.MAY_ACKNOWLEDGE, replies={204: None}, retry=VERBATIM)
    def post(self, call: Call, number: int) -> Response:
        """For a log that began because the database was turned back without `memsteward restore`."""
        restarts.acknowledge_loss(self.actor, number)
        return Response(status=204)


urlpatterns = [
    path("audit/export", Export.as_view(), name="audit_export"),
    path("audit/feed", Feed.as_view(), name="audit_feed"),
    path("audit/pack", Pack.as_view(), name="evidence_pack"),
    path("audit/status", LogStatus.as_view(), name="log_status"),
    path("audit/verifications", Verifications.as_view(), name="verifications"),
    path("audit/verifications/<uuid:id>", OneVerification.as_view(), name="verification"),
    path("audit/logs/<int:number>/acknowledge", AcknowledgeLoss.as_view(), name="acknowledge_loss"),
]
