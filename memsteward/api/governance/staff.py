from dataclasses import replace
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance.models import Invitation, Staff
from governance.permissions import ANY_STAFF, READ_SETUP, WRITE_SETUP, Role
from governance.staff import invitations, members, operators
from governance.staff.members import Duties
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.web import links
from memsteward.web.strict import Boolean, Choice, List, Object, String


class StaffChange(Object):
    roles = List(Choice(Role.values), required=False)
    teams = List(String(), required=False, help_text="Those that a reviewer decides for")
    subject = String(required=False, allow_null=True, help_text="Their own id, if agents remember them too")


class NewInvitation(StaffChange):
    email = String()
    roles = List(Choice(Role.values))


class AppointmentSerializer(serializers.Serializer[Staff | Invitation]):
    id = serializers.UUIDField()
    roles = serializers.ListField(child=serializers.ChoiceField(Role.values))
    team_ids = serializers.ListField(child=serializers.UUIDField())
    subject_id = serializers.UUIDField(allow_null=True)
    created_at = serializers.DateTimeField()


class StaffSerializer(AppointmentSerializer):
    email = serializers.EmailField(source="user.email")
    name = serializers.CharField(source="user.name", allow_blank=True)


class InvitationSerializer(AppointmentSerializer):
    email = serializers.EmailField()
    expires_at = serializers.DateTimeField()


class IssuedInvitationSerializer(InvitationSerializer):
    url = serializers.URLField(help_text="Shown this once; pass it on")


class AllStaff(ApiView):
    @endpoint("List staff", needs=READ_SETUP, lists=StaffSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(members.visible_staff(self.actor))


class OneStaff(ApiView):
    @endpoint("Read a staff member", needs=READ_SETUP, replies={200: StaffSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(StaffSerializer(members.access_staff(self.actor, id)).data)

    @endpoint("Change a staff member", needs=WRITE_SETUP, body=StaffChange, replies={200: StaffSerializer})
    def patch(self, call: Call, id: UUID) -> Response:
        duties = replace(Duties.of(members.access_staff(self.actor, id)), **call.body)
        return Response(StaffSerializer(members.update_staff(self.actor, id, duties)).data)

    @endpoint("Remove a staff member", needs=WRITE_SETUP, replies={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        members.remove_staff(self.actor, id)
        return Response(status=204)


class OperatorSerializer(serializers.Serializer[operators.Operator]):
    name = serializers.CharField(allow_blank=True)
    email = serializers.EmailField()
    since = serializers.DateTimeField()
    staff_id = serializers.UUIDField(source="colleague.id", allow_null=True, help_text="If on your staff")


class OperatorsSerializer(serializers.Serializer[dict[str, list[operators.Operator]]]):
    results = OperatorSerializer(many=True)


class Operators(ApiView):
    @endpoint("List the installation’s operators", needs=WRITE_SETUP, replies={200: OperatorsSerializer})
    def get(self, call: Call) -> Response:
        """They approve the global memories that the agents of every organisation recall."""
        return Response(OperatorsSerializer({"results": operators.visible_operators(self.actor)}).data)


class Invitations(ApiView):
    @endpoint("List open invitations", needs=READ_SETUP, lists=InvitationSerializer)
    def get(self, call: Call) -> Response:
        waiting = invitations.open_invitations(self.actor)
        return call.query.page(waiting)

    @endpoint(
        "Invite staff",
        needs=WRITE_SETUP,
        body=NewInvitation,
        replies={201: IssuedInvitationSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        issued = invitations.invite_staff(self.actor, call.body.pop("email"), Duties(**call.body))
        url = links.absolute("accounts:invitation", issued.token)
        return Response({**InvitationSerializer(issued.invitation).data, "url": url}, 201)


class OneInvitation(ApiView):
    @endpoint("Withdraw an invitation", needs=WRITE_SETUP, replies={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        invitations.withdraw_invitation(self.actor, id)
        return Response(status=204)


class Preferences(Object):
    wants_notices = Boolean(help_text="Emails when proposals wait for you")


class Me(ApiView):
    @endpoint("Change your own preferences", needs=[ANY_STAFF], body=Preferences, replies={204: None})
    def patch(self, call: Call) -> Response:
        members.set_notices(self.staff, call.body["wants_notices"])
        return Response(status=204)
