from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import WRITE_SETUP
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from workflows.health import checks
from workflows.health.findings import Check, Finding, Level, worst


class HealthCheckSerializer(serializers.Serializer[Finding]):
    check = serializers.ChoiceField(Check.values)
    level = serializers.ChoiceField(Level.values)
    summary = serializers.CharField()
    fix = serializers.CharField()
    detail = serializers.CharField(help_text="Paths, sizes and organisations; empty except for operators")


class HealthSerializer(serializers.Serializer[Any]):
    level = serializers.ChoiceField(Level.values, help_text="The worst of the checks")
    checks = HealthCheckSerializer(many=True)


class Health(ApiView):
    @endpoint("Read the installation’s health", needs=WRITE_SETUP, replies={200: HealthSerializer})
    def get(self, call: Call) -> Response:
        """It covers the shared parts and the organisation's own work. For an operator, everyone's."""
        found = checks.findings_for(self.actor)
        return Response(HealthSerializer({"level": worst(found), "checks": found}).data)
