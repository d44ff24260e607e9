from datetime import timedelta
from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance.agents import api_keys, registry
from governance.agents.api_keys import IssuedKey
from governance.models import ApiKey
from governance.permissions import ANY_STAFF, READ_SETUP, WRITE_SETUP
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.web.strict import Integer, List, Object, String


class NewAgentKey(Object):
    permissions = List(String(), required=False, help_text="Some of the agent’s; by default, all")
    subject = String(required=False, help_text="Binds the key to this one person")
    expires_in_days = Integer(
        required=False, min_value=1, max_value=api_keys.MAX_AGENT_KEY_DAYS, help_text="By default, never"
    )


class NewStaffKey(Object):
    expires_in_days = Integer(
        default=api_keys.STAFF_KEY_DAYS, min_value=1, max_value=api_keys.MAX_STAFF_KEY_DAYS
    )


class Rotation(Object):
    grace_seconds = Integer(
        default=0,
        min_value=0,
        max_value=int(api_keys.MAX_GRACE.total_seconds()),
        help_text="How long the old key works on",
    )


class KeySerializer(ModelReply[ApiKey]):
    hint = serializers.CharField(help_text="The key’s last characters")
    awaits_approval = serializers.BooleanField(help_text="It works once a second person has approved it")
    ends_at = serializers.DateTimeField(allow_null=True, help_text="Set when it is revoked or rotated")
    made_alone = serializers.BooleanField(help_text="By one staff member, with no second approver")

    class Meta:
        model = ApiKey
        fields = [
            *("id", "agent_id", "staff_id", "subject_id", "hint", "permissions", "awaits_approval"),
            *("created_at", "last_used_at", "ends_at", "expires_at", "made_alone"),
        ]


class IssuedKeySerializer(KeySerializer):
    key = serializers.CharField(help_text="Shown this once")


_ISSUES: dict[str, Any] = {"replies": {201: IssuedKeySerializer}, "retry": VERBATIM}


def _issued(issued: IssuedKey) -> Response:
    return Response({**KeySerializer(issued.key).data, "key": issued.secret}, 201)


class AgentKeys(ApiView):
    @endpoint("List an agent’s keys", needs=READ_SETUP, lists=KeySerializer)
    def get(self, call: Call, slug: str) -> Response:
        return call.query.page(registry.access_agent(self.actor, slug).keys.all())

    @endpoint("Make a key for an agent", needs=WRITE_SETUP, body=NewAgentKey, **_ISSUES)
    def post(self, call: Call, slug: str) -> Response:
        return _issued(api_keys.create_agent_key(self.actor, slug, **call.body))


class Keys(ApiView):
    @endpoint("List keys", needs=[ANY_STAFF], lists=KeySerializer)
    def get(self, call: Call) -> Response:
        """An admin sees them all; other staff see their own."""
        return call.query.page(api_keys.manageable_keys(self.actor))

    @endpoint("Make another key for yourself", needs=[ANY_STAFF], body=NewStaffKey, **_ISSUES)
    def post(self, call: Call) -> Response:
        return _issued(api_keys.create_staff_key(self.staff, self.staff.id, **call.body))


class Rotate(ApiView):
    @endpoint("Rotate a key", needs=[ANY_STAFF], body=Rotation, **_ISSUES)
    def post(self, call: Call, id: UUID) -> Response:
        return _issued(api_keys.rotate_key(self.actor, id, timedelta(seconds=call.body["grace_seconds"])))


class Revoke(ApiView):
    @endpoint("Revoke a key", needs=[ANY_STAFF], replies={200: KeySerializer}, retry=VERBATIM)
    def post(self, call: Call, id: UUID) -> Response:
        return Response(KeySerializer(api_keys.revoke_key(self.actor, id)).data)
