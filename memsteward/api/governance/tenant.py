from rest_framework import serializers
from rest_framework.response import Response

from governance import tenants
from governance.models import Tenant
from governance.permissions import ANY_STAFF, WRITE_SETUP, Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.web.strict import Boolean, Object, String
from workflows.dashboard import overview


class TenantChange(Object):
    name = String(required=False)
    self_approval = Boolean(
        required=False, help_text="Lets the only admin approve their own proposals, labelled"
    )


class TenantSerializer(serializers.ModelSerializer[Tenant]):
    class Meta:
        model = Tenant
        fields = ["id", "slug", "name", "self_approval", "created_at"]


class DaySerializer(serializers.Serializer[overview.Day]):
    date = serializers.DateField()
    stored = serializers.IntegerField()
    held = serializers.IntegerField()
    refused = serializers.IntegerField()


class SurgeSerializer(serializers.Serializer[overview.Surge]):
    agent_id = serializers.UUIDField()
    what = serializers.ChoiceField(["refusals", "writes"])
    today = serializers.IntegerField()
    usual = serializers.FloatField()


class OverviewSerializer(serializers.Serializer[overview.Overview]):
    active_memories = serializers.IntegerField()
    people = serializers.IntegerField()
    teams = serializers.IntegerField()
    recalls_this_week = serializers.IntegerField()
    agents_this_week = serializers.IntegerField()
    refused_this_week = serializers.IntegerField()
    secrets_this_week = serializers.IntegerField()
    secrets_by_actor = serializers.DictField(
        child=serializers.IntegerField(), help_text="This week’s, by agent, staff, person or system (imports)"
    )
    expiring_in_30_days = serializers.IntegerField()
    writes = DaySerializer(many=True)
    surges = SurgeSerializer(many=True)
    counted_at = serializers.DateTimeField(allow_null=True, help_text="Null if it was just now")


class ThisTenant(ApiView):
    @endpoint("Read the organisation", needs=[ANY_STAFF], replies={200: TenantSerializer})
    def get(self, call: Call) -> Response:
        return Response(TenantSerializer(tenants.tenant_of(self.actor)).data)

    @endpoint(
        "Change the organisation", needs=WRITE_SETUP, body=TenantChange, replies={200: TenantSerializer}
    )
    def patch(self, call: Call) -> Response:
        return Response(TenantSerializer(tenants.update_tenant(self.actor, **call.body)).data)


class Overview(ApiView):
    @endpoint("Read the overview’s figures", needs=[Permission.AUDIT_READ], replies={200: OverviewSerializer})
    def get(self, call: Call) -> Response:
        return Response(OverviewSerializer(overview.measure(self.actor)).data)
