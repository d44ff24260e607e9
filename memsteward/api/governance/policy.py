from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from governance import policy
from governance.models import PolicyVersion
from governance.permissions import READ_SETUP, WRITE_SETUP
from governance.policy import RULES, Policy, Rule, drafting, terms
from memories.lifecycle import enforcement
from memories.review import findings
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.web.strict import Choice, Integer, List, Object, String


def _field(rule: Rule) -> serializers.Field[Any, Any, Any, Any]:
    shared: dict[str, Any] = {"required": False, "help_text": f"{rule.group}: {rule.label}"}
    if rule.lists_terms:
        return List(child=String(), max_length=terms.MAX_TERMS, **shared)
    if rule.options:
        return Choice([option.value for option in rule.options], **shared)
    return Integer(min_value=rule.least, max_value=rule.most, allow_null=rule.optional, **shared)


class PolicyRules(Object):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        return {name: _field(rule) for name, rule in RULES.items()}


class PolicyDraft(Object):
    rules = PolicyRules(help_text="Those that differ from the active policy")


class DifferenceSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    before = serializers.JSONField(allow_null=True)
    after = serializers.JSONField(allow_null=True)


class ImpactSerializer(serializers.Serializer[Any]):
    deleted = serializers.IntegerField()
    held = serializers.IntegerField()
    redacted = serializers.IntegerField()
    shortened = serializers.IntegerField()
    expired = serializers.IntegerField(help_text="Of the shortened ones, those that would expire at once")


class PolicySerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(source="number")
    based_on = serializers.IntegerField(allow_null=True)
    author_id = serializers.UUIDField(allow_null=True)
    created_at = serializers.DateTimeField()
    activated_at = serializers.DateTimeField(allow_null=True)
    rules = serializers.SerializerMethodField()

    @extend_schema_field(PolicyRules)
    def get_rules(self, version: PolicyVersion) -> Any:
        return asdict(Policy.of(version).rules)


class PolicyDetailSerializer(PolicySerializer):
    differences = serializers.SerializerMethodField(help_text="From the version that it is based on")
    impact = serializers.SerializerMethodField(
        help_text="On existing memories; null unless it can be activated"
    )

    @extend_schema_field(DifferenceSerializer(many=True))
    def get_differences(self, version: PolicyVersion) -> Any:
        return DifferenceSerializer(drafting.differences(version), many=True).data

    @extend_schema_field(ImpactSerializer(allow_null=True))
    def get_impact(self, version: PolicyVersion) -> Any:
        if not drafting.can_activate(version):
            return None
        return ImpactSerializer(enforcement.preview(self.context["actor"], Policy.of(version).rules)).data


def _detail(view: ApiView, version: PolicyVersion, status: int = 200) -> Response:
    return Response(PolicyDetailSerializer(version, context={"actor": view.actor}).data, status)


class ActivePolicy(ApiView):
    @endpoint("Read the active policy", needs=READ_SETUP, replies={200: PolicyDetailSerializer})
    def get(self, call: Call) -> Response:
        return _detail(self, drafting.access_version(self.actor, policy.active().version))


class PolicyVersions(ApiView):
    @endpoint("List policy versions", needs=READ_SETUP, lists=PolicySerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(drafting.visible_versions(self.actor))

    @endpoint(
        "Draft a policy",
        needs=WRITE_SETUP,
        body=PolicyDraft,
        replies={201: PolicyDetailSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        """Nothing changes until it is activated. The reply says what it would do to existing memories."""
        return _detail(self, drafting.draft_policy(self.actor, call.body["rules"]), 201)


class OnePolicyVersion(ApiView):
    @endpoint("Read a policy version", needs=READ_SETUP, replies={200: PolicyDetailSerializer})
    def get(self, call: Call, number: int) -> Response:
        return _detail(self, drafting.access_version(self.actor, number))


class Activate(ApiView):
    @endpoint("Activate a draft", needs=WRITE_SETUP, replies={200: PolicyDetailSerializer}, retry=VERBATIM)
    def post(self, call: Call, number: int) -> Response:
        """It decides every write from now on, and a job applies it to existing memories."""
        return _detail(self, enforcement.activate_policy(self.actor, number))


class FindingsSerializer(serializers.Serializer[Any]):
    unscreened = serializers.IntegerField(help_text="Wordings that are still to be screened again")
    found = serializers.IntegerField(help_text="Wordings with a finding that has not been applied")
    by_finding = serializers.DictField(child=serializers.IntegerField())
    deleted = serializers.IntegerField()
    held = serializers.IntegerField()
    awaiting_consent = serializers.IntegerField()
    redacted = serializers.IntegerField()
    digest = serializers.CharField(help_text="Send it back to apply exactly this")


class SeenFindings(Object):
    digest = String(max_length=64)


class Findings(ApiView):
    @endpoint("Read what screening has newly found", needs=READ_SETUP, replies={200: FindingsSerializer})
    def get(self, call: Call) -> Response:
        """Stored memories are screened again after an upgrade, or a change of terms."""
        return Response(FindingsSerializer(findings.outlook(self.actor)).data)


class ApplyFindings(ApiView):
    @endpoint(
        "Apply the policy to new findings",
        needs=WRITE_SETUP,
        body=SeenFindings,
        replies={202: FindingsSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        """A job deletes, holds and redacts as the reply says."""
        return Response(FindingsSerializer(findings.apply(self.actor, call.body["digest"])).data, 202)
