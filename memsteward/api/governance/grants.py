from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.response import Response

from governance.errors import Invalid
from governance.grants import granting
from governance.models.base import found
from governance.models.grants import AccessGrant, AccessPurpose, with_cases_checked
from governance.people.subjects import find_subject
from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, OnRetry, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.web.filters import GrantFilter
from memsteward.web.strict import Boolean, Choice, Id, Integer, Object, String

_READ, _ASK = [Permission.AUDIT_READ], [Permission.ACCESS_ASK]


class NewGrant(Object):
    subject = String(required=False, help_text="Your id of the person")
    subject_id = Id(required=False, help_text="Or ours")
    purpose = Choice(AccessPurpose.values, required=False, help_text="The person sees this")
    reason = String(required=False, help_text="Kept as a record, for staff and auditors")
    case_id = Id(required=False, help_text="An open privacy request or hold, in place of purpose and reason")
    minutes = Integer(default=granting.USUAL_MINUTES, min_value=1, max_value=granting.MAX_MINUTES)
    special_categories = Boolean(default=False, help_text="They are added once a second person approves")


class GrantSerializer(ModelReply[AccessGrant]):
    live = serializers.BooleanField(source="is_live")
    special_categories = serializers.ChoiceField(AccessGrant.Special.values, source="special")

    class Meta:
        model = AccessGrant
        fields = [
            *("id", "staff_id", "subject_id", "purpose", "case_id", "reason", "live", "special_categories"),
            *("decided_by_id", "decided_at", "created_at", "expires_at", "ended_at"),
        ]


class EndedGrantSerializer(GrantSerializer):
    still_open_by = serializers.SerializerMethodField()

    def get_still_open_by(self, grant: AccessGrant) -> list[UUID]:
        """The holder's other grants for this person that are in force."""
        return [each.id for each in granting.others_in_force(grant)]


def _one(view: ApiView, grant_id: UUID) -> Any:
    return GrantSerializer(granting.access_grant(view.actor, grant_id)).data


def _ended(view: ApiView, grant_id: UUID) -> Any:
    return EndedGrantSerializer(granting.access_grant(view.actor, grant_id)).data


_RETRY = OnRetry(lambda data: data["id"], _one)
_CHANGES: dict[str, Any] = {"needs": _ASK, "replies": {200: GrantSerializer}, "retry": _RETRY}


class Grants(ApiView):
    @endpoint("List staff access", needs=_READ, filters=GrantFilter, lists=GrantSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(
            granting.visible_grants(self.actor),
            lambda rows: GrantSerializer(with_cases_checked(rows), many=True).data,
        )

    @endpoint(
        "Ask for access to a person",
        needs=_ASK,
        body=NewGrant,
        replies={201: GrantSerializer},
        retry=_RETRY,
    )
    def post(self, call: Call) -> Response:
        """It starts at once. The routes for memories and traces then answer for this person."""
        theirs, ours = call.body.pop("subject", None), call.body.pop("subject_id", None)
        if (theirs is None) == (ours is None):
            raise Invalid("subject", _("Name the person once: by subject, or by subject_id."))
        subject_id = ours or found(find_subject(self.actor, theirs)).id
        grant = granting.ask_for_access(self.staff, subject_id, granting.Ask(**call.body))
        return Response(GrantSerializer(grant).data, 201)


class OneGrant(ApiView):
    @endpoint("Read a grant of access", needs=_READ, replies={200: GrantSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(_one(self, id))


class Approve(ApiView):
    @endpoint("Approve access to special categories", **_CHANGES)
    def post(self, call: Call, id: UUID) -> Response:
        """Never your own. The grant's time starts afresh."""
        return Response(GrantSerializer(granting.decide_special(self.staff, id, approve=True)).data)


class Decline(ApiView):
    @endpoint("Decline access to special categories", **_CHANGES)
    def post(self, call: Call, id: UUID) -> Response:
        return Response(GrantSerializer(granting.decide_special(self.staff, id, approve=False)).data)


class End(ApiView):
    @endpoint(
        "End a grant of access",
        needs=_ASK,
        replies={200: EndedGrantSerializer},
        retry=OnRetry(lambda data: data["id"], _ended),
    )
    def post(self, call: Call, id: UUID) -> Response:
        return Response(EndedGrantSerializer(granting.end_grant(self.actor, id)).data)
