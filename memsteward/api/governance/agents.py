from dataclasses import replace

from rest_framework import serializers
from rest_framework.response import Response

from governance.agents import registry
from governance.agents.registry import AgentSpec
from governance.auth.safeguards import asking
from governance.models import Agent
from governance.permissions import AGENT_PERMISSIONS, READ_SETUP, WRITE_SETUP
from governance.vocabulary import CLAIMABLE_SOURCES, Sensitivity
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.web.strict import Boolean, Choice, List, Object, String


class AgentChange(Object):
    name = String(required=False)
    application = String(required=False)
    purposes = List(String(), required=False, allow_empty=False)
    sources = List(Choice([source.value for source in CLAIMABLE_SOURCES]), required=False)
    permissions = List(Choice([permission.value for permission in AGENT_PERMISSIONS]), required=False)
    ceiling = Choice(Sensitivity.values, required=False, help_text="The most sensitive class that it gets")
    enabled = Boolean(required=False)


class NewAgent(AgentChange):
    slug = String()


class AgentSerializer(serializers.ModelSerializer[Agent]):
    application = serializers.CharField(source="application.slug")

    class Meta:
        model = Agent
        exclude = ["tenant"]


class Agents(ApiView):
    @endpoint("List agents", needs=READ_SETUP, lists=AgentSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(registry.visible_agents(self.actor))

    @endpoint(
        "Register an agent", needs=WRITE_SETUP, body=NewAgent, replies={201: AgentSerializer}, retry=VERBATIM
    )
    def post(self, call: Call) -> Response:
        return Response(
            AgentSerializer(registry.register_agent(self.actor, AgentSpec(**call.body))).data, 201
        )


class OneAgent(ApiView):
    @endpoint("Read an agent", needs=READ_SETUP, replies={200: AgentSerializer})
    def get(self, call: Call, slug: str) -> Response:
        return Response(AgentSerializer(registry.access_agent(self.actor, slug)).data)

    @endpoint(
        "Change an agent",
        needs=WRITE_SETUP,
        body=AgentChange,
        replies=dict.fromkeys((200, 202), AgentSerializer),
    )
    def patch(self, call: Call, slug: str) -> Response:
        """Its keys follow at once. With `enabled: false`, none of them works.

        It is a 202 while more reach for the agent waits for a second approver.
        """
        spec = replace(AgentSpec.of(registry.access_agent(self.actor, slug)), **call.body)
        agent = registry.update_agent(self.actor, spec)
        return Response(AgentSerializer(agent).data, 202 if asking.is_waiting(agent.id) else 200)
