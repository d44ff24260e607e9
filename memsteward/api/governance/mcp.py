from uuid import UUID

from django import forms
from rest_framework import serializers
from rest_framework.response import Response

from governance.agents import mcp_access
from governance.auth import authorisations
from governance.models import Authorisation
from governance.permissions import READ_SETUP, WRITE_SETUP
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.web.strict import List, Object, String


class McpAccessChange(Object):
    clients = List(String(), required=False, help_text="Each is `localhost`, an origin or a redirect address")
    new_people_from = List(
        String(), required=False, help_text="Email domains whose people may connect before they are known"
    )


class McpAccessSerializer(serializers.Serializer[mcp_access.Access]):
    clients = serializers.ListField(child=serializers.CharField())
    waiting_clients = serializers.ListField(child=serializers.CharField(), help_text="For a second approver")
    new_people_from = serializers.ListField(child=serializers.CharField())


class AuthorisationSerializer(ModelReply[Authorisation]):
    client_name = serializers.CharField(source="client.name", help_text="What the client calls itself")

    class Meta:
        model = Authorisation
        fields = [
            *("id", "subject_id", "agent_id", "client_id", "redirect_uri", "permissions"),
            *("created_at", "last_used_at", "expires_at"),
        ]


class McpAccess(ApiView):
    @endpoint("Read which MCP clients may connect", needs=READ_SETUP, replies={200: McpAccessSerializer})
    def get(self, call: Call, slug: str) -> Response:
        return Response(McpAccessSerializer(mcp_access.access_of(self.actor, slug)).data)

    @endpoint(
        "Choose which MCP clients may connect",
        needs=WRITE_SETUP,
        body=McpAccessChange,
        replies={200: McpAccessSerializer},
    )
    def patch(self, call: Call, slug: str) -> Response:
        """Taking a client off the list ends its authorisations."""
        return Response(McpAccessSerializer(mcp_access.set_access(self.actor, slug, **call.body)).data)


class Authorisations(ApiView):
    @endpoint(
        "List people’s authorisations of MCP clients",
        needs=READ_SETUP,
        query={"agent": forms.SlugField(required=False), "subject_id": forms.UUIDField(required=False)},
        lists=AuthorisationSerializer,
    )
    def get(self, call: Call) -> Response:
        agent, subject_id = call.query.get("agent"), call.query.get("subject_id")
        return call.query.page(authorisations.narrowed(self.actor, agent, subject_id))


class OneAuthorisation(ApiView):
    @endpoint("End an authorisation", needs=WRITE_SETUP, replies={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        authorisations.withdraw(self.actor, id)
        return Response(status=204)
