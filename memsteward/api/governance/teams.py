from uuid import UUID

from django.db import transaction
from rest_framework import serializers
from rest_framework.response import Response

from governance.models import Team, TeamMember
from governance.people import groups, teams
from governance.permissions import READ_SETUP, WRITE_SETUP
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.web.strict import List, Object, String


class TeamChange(Object):
    name = String(required=False)
    groups = List(
        String(), required=False, help_text="Of the people’s identity provider, for members to follow"
    )


class NewTeam(Object):
    slug = String()
    name = String(default="")


class NewMember(Object):
    subject = String()


class TeamSerializer(serializers.Serializer[Team]):
    id = serializers.UUIDField()
    slug = serializers.CharField()
    name = serializers.CharField()
    groups = serializers.ListField(child=serializers.CharField())
    member_count = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class MembershipSerializer(serializers.Serializer[TeamMember]):
    subject_id = serializers.UUIDField()
    created_at = serializers.DateTimeField()


class MemberSerializer(MembershipSerializer):
    subject = serializers.CharField(source="subject.external_id")


class Teams(ApiView):
    @endpoint("List teams", needs=READ_SETUP, lists=TeamSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(teams.visible_teams(self.actor))

    @endpoint("Create a team", needs=WRITE_SETUP, body=NewTeam, replies={201: TeamSerializer}, retry=VERBATIM)
    def post(self, call: Call) -> Response:
        return Response(TeamSerializer(teams.create_team(self.actor, **call.body)).data, 201)


class OneTeam(ApiView):
    @endpoint("Read a team", needs=READ_SETUP, replies={200: TeamSerializer})
    def get(self, call: Call, slug: str) -> Response:
        return Response(TeamSerializer(teams.access_team(self.actor, slug)).data)

    @endpoint("Change a team", needs=WRITE_SETUP, body=TeamChange, replies={200: TeamSerializer})
    def patch(self, call: Call, slug: str) -> Response:
        with transaction.atomic():
            if "name" in call.body:
                teams.rename_team(self.actor, slug, call.body["name"])
            if "groups" in call.body:
                groups.set_groups(self.actor, slug, call.body["groups"])
        return Response(TeamSerializer(teams.access_team(self.actor, slug)).data)


class Members(ApiView):
    @endpoint("List a team’s members", needs=READ_SETUP, lists=MemberSerializer)
    def get(self, call: Call, slug: str) -> Response:
        return call.query.page(teams.members_of(teams.access_team(self.actor, slug)))

    @endpoint(
        "Add a member",
        needs=WRITE_SETUP,
        body=NewMember,
        replies={201: MembershipSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call, slug: str) -> Response:
        return Response(
            MembershipSerializer(teams.add_member(self.actor, slug, call.body["subject"])).data, 201
        )


class OneMember(ApiView):
    @endpoint("Remove a member", needs=WRITE_SETUP, replies={204: None})
    def delete(self, call: Call, slug: str, subject_id: UUID) -> Response:
        teams.remove_member(self.actor, slug, subject_id)
        return Response(status=204)
