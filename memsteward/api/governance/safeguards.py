from typing import Any
from uuid import UUID

import django_filters
from rest_framework import serializers
from rest_framework.response import Response

from governance import tenants
from governance.agents import approving
from governance.auth.safeguards import approvers, asking, switches
from governance.models import SecondApproval, Tenant
from governance.permissions import READ_SETUP, WRITE_SETUP, Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.web.strict import Boolean, Object


class SafeguardsChange(Object):
    needs_second_factor = Boolean(required=False, help_text="Staff use the console only with TOTP")
    keys_need_approval = Boolean(required=False, help_text="For agents’ keys that read private memory")


class SafeguardsSerializer(serializers.Serializer[Tenant]):
    needs_second_factor = serializers.BooleanField()
    keys_need_approval = serializers.BooleanField()
    second_approver_applies = serializers.SerializerMethodField(help_text="It is on, and there are two")

    def get_second_approver_applies(self, tenant: Tenant) -> bool:
        return approvers.applies_to_everyone()


class SecondApprovalSerializer(ModelReply[SecondApproval]):
    target_id = serializers.UUIDField(help_text="The key, agent, endpoint, staff member or tenant")
    additions = serializers.JSONField(help_text="What an agent would gain")

    class Meta:
        model = SecondApproval
        fields = [
            *("id", "kind", "target_id", "additions", "status", "asked_by_id", "decided_by_id"),
            *("created_at", "decided_at"),
        ]


class SecondApprovalFilter(django_filters.FilterSet):
    status = django_filters.ChoiceFilter(choices=SecondApproval.Status.choices)
    target_id = django_filters.UUIDFilter()


_DECIDES: dict[str, Any] = {
    "needs": [Permission.ACCESS_ASK],
    "replies": {200: SecondApprovalSerializer},
    "retry": VERBATIM,
}


class Safeguards(ApiView):
    @endpoint("Read the safeguards", needs=READ_SETUP, replies={200: SafeguardsSerializer})
    def get(self, call: Call) -> Response:
        return Response(SafeguardsSerializer(tenants.tenant_of(self.actor)).data)

    @endpoint(
        "Change the safeguards",
        needs=WRITE_SETUP,
        body=SafeguardsChange,
        replies=dict.fromkeys((200, 202), SafeguardsSerializer),
    )
    def patch(self, call: Call) -> Response:
        """Switching `keys_need_approval` off waits for a second approver, and is a 202 until then."""
        tenant = switches.set_safeguards(self.actor, **call.body)
        return Response(SafeguardsSerializer(tenant).data, 202 if asking.is_waiting(tenant.id) else 200)


class SecondApprovals(ApiView):
    @endpoint(
        "List second approvals",
        needs=READ_SETUP,
        filters=SecondApprovalFilter,
        lists=SecondApprovalSerializer,
    )
    def get(self, call: Call) -> Response:
        return call.query.page(approving.visible_approvals(self.actor))


class GiveApproval(ApiView):
    @endpoint("Give a second approval", **_DECIDES)
    def post(self, call: Call, id: UUID) -> Response:
        """Of your own request only if no other approver is left. It takes effect at once."""
        return Response(SecondApprovalSerializer(approving.approve(self.staff, id)).data)


class DeclineApproval(ApiView):
    @endpoint("Decline a second approval", **_DECIDES)
    def post(self, call: Call, id: UUID) -> Response:
        """A key that is declined is revoked."""
        return Response(SecondApprovalSerializer(approving.decline(self.staff, id)).data)
