from uuid import UUID

from django import forms
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.response import Response

from governance.languages import Language
from governance.permissions import Permission
from memsteward.api.compliance.privacy.shapes import (
    READ_AGAIN,
    Day,
    PrivacyRequestSerializer,
    PrivacyRequestSummarySerializer,
    in_full,
    summaries,
)
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.web.downloads import csv_download
from memsteward.web.filters import RequestFilter
from memsteward.web.strict import Choice, Integer, List, Object, String
from workflows.compliance.privacy import approval, candidates, handling
from workflows.compliance.requests import access, register, twins
from workflows.compliance.requests.intake import Filing
from workflows.models.privacy import Candidate, PrivacyRequest, Regime

_ORDERS = {"newest": "-created_at", "due": "due_on"}


class RequestParticulars(Object):
    regime = Choice(Regime.values, required=False, help_text="By default the settings’, which start as gdpr")
    received_on = Day(required=False, help_text="When it first reached anyone in the organisation")
    reference = String(required=False, allow_blank=True, help_text="Such as a ticket’s number; never a name")
    contact = String(required=False, allow_blank=True, help_text="An email address, to which letters go")
    locale = Choice(Language.values, required=False, help_text="Of the letters and the package")


class RequestAmendment(RequestParticulars):
    subject = String(
        required=False, help_text="Until it has started. Approvals and identity checks then lapse"
    )


class CandidateDecision(Object):
    decision = Choice(Candidate.Decision.values)
    may_delete = Integer(required=False, min_value=0, help_text="As for a merge, if picking makes one")


class NewPrivacyRequest(RequestParticulars):
    subject = String()
    type = Choice(PrivacyRequest.Type.values)
    details = String(required=False, allow_blank=True, help_text="What the person asks, in their words")
    purposes = List(String(), required=False, help_text="Those that they object to; by default, all")
    identity_verified = String(
        required=False,
        help_text="How you made sure of who asks. With `requests:access`, it then starts at once",
    )


class Requests(ApiView):
    @endpoint(
        "List privacy requests",
        needs=access.FOLLOW,
        query={
            "subject": forms.CharField(required=False, help_text="Also finds those of someone erased"),
            "reference": forms.CharField(required=False, help_text="Case and punctuation do not count"),
            "order": forms.ChoiceField(required=False, choices=[(name, name) for name in _ORDERS]),
        },
        filters=RequestFilter,
        lists=PrivacyRequestSummarySerializer,
    )
    def get(self, call: Call) -> Response:
        """An agent gets those that it filed."""
        subject = call.query.get("subject")
        requests = access.requests_of(self.actor, subject) if subject else access.visible_requests(self.actor)
        if reference := call.query.get("reference"):
            requests = twins.with_reference(requests, reference)
        return call.query.page(requests, summaries, _ORDERS[call.query.get("order") or "newest"])

    @endpoint(
        "File a privacy request",
        needs=access.FILE,
        body=NewPrivacyRequest,
        replies={201: PrivacyRequestSerializer},
        retry=READ_AGAIN,
    )
    def post(self, call: Call) -> Response:
        """An agent needs `consents:write`, or `subjects:erase` for an erasure, which starts at once."""
        return Response(in_full(self, approval.file(self.actor, Filing(**call.body)).id), 201)


class OneRequest(ApiView):
    @endpoint("Read a privacy request", needs=access.FOLLOW, replies={200: PrivacyRequestSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(in_full(self, id))

    @endpoint(
        "Correct a privacy request’s particulars",
        needs=[Permission.REQUESTS_WRITE],
        body=RequestAmendment,
        replies={200: PrivacyRequestSerializer},
    )
    def patch(self, call: Call, id: UUID) -> Response:
        handling.amend(self.actor, id, **call.body)
        return Response(in_full(self, id))


class OneCandidate(ApiView):
    @endpoint(
        "Pick or dismiss a candidate",
        needs=[Permission.REQUESTS_WRITE],
        body=CandidateDecision,
        replies={200: PrivacyRequestSerializer},
        retry=READ_AGAIN,
    )
    def post(self, call: Call, id: UUID, candidate: UUID) -> Response:
        """Picking someone when the request has its person already merges the two."""
        candidates.decide(self.actor, id, candidate, **call.body)
        return Response(in_full(self, id))


class ExportRegister(ApiView):
    @endpoint(
        "Export the register of privacy requests",
        needs=[Permission.REQUESTS_READ],
        query={"subject": forms.CharField(required=False)},
        filters=RequestFilter,
        replies={(200, "text/csv"): OpenApiTypes.STR},
    )
    def get(self, call: Call) -> StreamingHttpResponse:
        subject = call.query.get("subject")
        theirs = access.requests_of(self.actor, subject) if subject else access.visible_requests(self.actor)
        requests = RequestFilter(self.request.query_params, theirs).qs
        return csv_download("privacy-requests", register.export(self.actor, requests))
