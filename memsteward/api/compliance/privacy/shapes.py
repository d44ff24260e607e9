import re
from collections.abc import Sequence
from datetime import date
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _
from rest_framework import serializers

from audit.vocabulary import ActorType
from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import OnRetry
from memsteward.api.core.replies import ModelReply
from workflows.compliance.erasure import receipts
from workflows.compliance.privacy import letters
from workflows.compliance.privacy.gathering import undecided
from workflows.compliance.privacy.packages import storage
from workflows.compliance.requests import identity, matching, register, restriction, settings
from workflows.compliance.requests.access import access_request, visible_requests
from workflows.compliance.requests.timing import Timing, timing_of
from workflows.compliance.requests.twins import twins_of
from workflows.models.letters import Letter
from workflows.models.privacy import Candidate, PrivacyRequest, RequestStep


class Day(serializers.DateField):
    def to_internal_value(self, value: Any) -> date:
        if not isinstance(value, str) or not re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            raise serializers.ValidationError(_("Use a date such as 2027-03-05."))
        return super().to_internal_value(value)


class PrivacyRequestSummarySerializer(ModelReply[Any]):
    number = serializers.CharField(help_text="The start of the id, to quote to the person")
    subject = serializers.CharField(
        allow_null=True, help_text="Null once erased, or closed with nothing held"
    )
    days_left = serializers.IntegerField(allow_null=True, help_text="Below zero when overdue")
    clock_paused = serializers.BooleanField()
    acknowledge_by = serializers.DateField(allow_null=True)
    awaits_match = serializers.BooleanField(
        help_text="It is `waiting` to learn who is meant, and has not started"
    )
    runs_at = serializers.DateTimeField(allow_null=True, help_text="When an erasure from the portal starts")
    in_time = serializers.BooleanField(allow_null=True)

    class Meta:
        model = PrivacyRequest
        fields = [
            *("id", "number", "type", "status", "subject", "subject_id", "regime", "channel", "reference"),
            *("received_on", "due_on", "days_left", "clock_paused", "acknowledge_by", "acknowledged_on"),
            *("identity_confirmed_on", "proof_asked_on", "awaits_match", "extended_on", "runs_at"),
            *("nothing_held", "ground", "in_time", "created_at", "closed_at"),
        ]


class DeadlineStepSerializer(serializers.Serializer[Any]):
    on = serializers.DateField()
    words = serializers.CharField()


class RequestStepSerializer(serializers.Serializer[RequestStep]):
    kind = serializers.ChoiceField(RequestStep.Kind.values)
    actor_type = serializers.ChoiceField(ActorType.values)
    actor_id = serializers.UUIDField(allow_null=True)
    words = serializers.CharField(source="text", allow_blank=True)
    created_at = serializers.DateTimeField()


class LetterSerializer(ModelReply[Letter]):
    text = serializers.CharField(allow_blank=True, help_text="Empty until it has been tried")

    class Meta:
        model = Letter
        fields = ["id", "status", "problem", "text", "tries", "created_at", "sent_at"]


class PackageSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField(help_text="In bytes")
    expires_at = serializers.DateTimeField()


class RequestCandidateSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    subject = serializers.CharField(allow_null=True, help_text="Null without `subjects:list`")
    subject_id = serializers.UUIDField()
    reasons = serializers.ListField(child=serializers.ChoiceField(Candidate.Reason.values))
    decision = serializers.ChoiceField(Candidate.Decision.values, allow_null=True)


class PrivacyRequestSerializer(PrivacyRequestSummarySerializer):
    candidates = RequestCandidateSerializer(
        many=True, help_text="Who may be meant: up to 100, the undecided first"
    )
    duplicates = serializers.ListField(
        child=serializers.UUIDField(), help_text="Other requests that seem to be the same one"
    )
    searched = serializers.ListField(child=serializers.ChoiceField(PrivacyRequest.Searched.values))
    identity_in_doubt = serializers.BooleanField(help_text="The last identity check failed")
    details = serializers.CharField(allow_blank=True)
    purposes = serializers.ListField(child=serializers.CharField())
    deadline = DeadlineStepSerializer(many=True, help_text="How `due_on` was worked out")
    history = RequestStepSerializer(many=True)
    reply = serializers.CharField(help_text="What to tell the person now")
    contact = serializers.CharField(allow_null=True, help_text="Null once it has served")
    locale = serializers.CharField()
    letters = LetterSerializer(many=True)
    approver_ids = serializers.ListField(child=serializers.UUIDField())
    restricts = serializers.BooleanField(help_text="Whether it keeps the person’s data from use now")
    lifts_at = serializers.DateTimeField(allow_null=True)
    undecided_mentions = serializers.IntegerField()
    package = PackageSerializer(allow_null=True)
    receipt = serializers.JSONField(allow_null=True, help_text="Of an erasure")


def summaries(requests: Sequence[PrivacyRequest]) -> Any:
    people, desk = register.names(requests), settings.current()
    return PrivacyRequestSummarySerializer(
        [_summary(each, people[each.id], timing_of(each, desk)) for each in requests], many=True
    ).data


def in_full(view: ApiView, request_id: UUID) -> Any:
    request = access_request(view.actor, request_id)
    now = timing_of(request)
    for_staff = view.actor.can(Permission.REQUESTS_READ)
    proposed = [] if view.actor.subject_id else matching.first_candidates(request)
    more = {
        "candidates": [_candidate(view, request, each) for each in proposed],
        "duplicates": [each.id for each in twins_of(visible_requests(view.actor), [request])[request.id]],
        "identity_in_doubt": identity.in_doubt(request),
        "details": request.details,
        "deadline": now.deadline.steps,
        "history": [step for step in request.steps.all() if for_staff or not step.is_internal],
        "reply": letters.text_of(request),
        "letters": request.letters.all(),
        "contact": request.contact,
        "locale": request.language,
        "restricts": restriction.in_force(request),
        "undecided_mentions": undecided(request),
        "package": storage.package_of(request),
        "receipt": receipts.summary_of(request.id),
    }
    return PrivacyRequestSerializer(_summary(request, register.names([request])[request.id], now) | more).data


READ_AGAIN = OnRetry(lambda data: data["id"], in_full)


def _candidate(view: ApiView, request: PrivacyRequest, candidate: Candidate) -> dict[str, Any]:
    is_meant = candidate.subject_id == request.subject_id
    return {
        "id": candidate.id,
        "subject": candidate.subject.external_id if view.actor.can(Permission.SUBJECTS_LIST) else None,
        "subject_id": candidate.subject_id,
        "reasons": candidate.reasons if view.actor.can(Permission.REQUESTS_READ) else [],
        "decision": Candidate.Decision.PICKED if is_meant else candidate.decision or None,
    }


def _summary(request: PrivacyRequest, subject: str | None, now: Timing) -> dict[str, Any]:
    columns = {field.attname: getattr(request, field.attname) for field in request._meta.concrete_fields}
    return columns | {
        "number": request.number,
        "subject": subject,
        "due_on": now.deadline.due_on,
        "days_left": now.days_left,
        "clock_paused": now.is_paused,
        "acknowledge_by": now.acknowledge_by,
        "in_time": now.in_time,
    }
