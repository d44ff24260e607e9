from dataclasses import replace

from django import forms
from rest_framework import serializers
from rest_framework.response import Response

from governance.db.slugs import MAX_NAME
from governance.models import Purpose
from governance.permissions import READ_SETUP, WRITE_SETUP, Permission
from governance.policy import purposes
from governance.policy.purposes import PurposeSpec
from governance.vocabulary import Basis
from memories.lifecycle import enforcement
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.governance.policy import ImpactSerializer
from memsteward.api.people.consents import NoticeSerializer
from memsteward.web.strict import Boolean, Choice, Integer, Object, String


class Translation(Object):
    name = String(required=False, allow_blank=True, max_length=MAX_NAME)
    notice = String(required=False, allow_blank=True)


class PurposeChange(Object):
    name = String(required=False)
    basis = Choice(Basis.values, required=False)
    retention_days = Integer(required=False, min_value=1, max_value=purposes.MAX_RETENTION_DAYS)
    notice = String(
        required=False, allow_blank=True, help_text="What people are told; each change is a new version"
    )
    remember = String(
        required=False, allow_blank=True, help_text="What a model should take from conversations"
    )
    never_remember = String(
        required=False, allow_blank=True, help_text="What is not taken: a topic to a line"
    )
    translations = serializers.DictField(
        child=Translation(), required=False, help_text="By language, such as de. It replaces them all"
    )
    is_default = Boolean(required=False)


class NewPurpose(PurposeChange):
    slug = String()


class PurposeSerializer(serializers.ModelSerializer[Purpose]):
    class Meta:
        model = Purpose
        exclude = ["tenant"]


class Purposes(ApiView):
    @endpoint("List purposes", needs=READ_SETUP, lists=PurposeSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(purposes.visible_purposes(self.actor), order="created_at")

    @endpoint(
        "Add a purpose", needs=WRITE_SETUP, body=NewPurpose, replies={201: PurposeSerializer}, retry=VERBATIM
    )
    def post(self, call: Call) -> Response:
        return Response(
            PurposeSerializer(purposes.create_purpose(self.actor, PurposeSpec(**call.body))).data, 201
        )


class OnePurpose(ApiView):
    @endpoint("Change a purpose", needs=WRITE_SETUP, body=PurposeChange, replies={200: PurposeSerializer})
    def patch(self, call: Call, slug: str) -> Response:
        """A shorter `retention_days` applies to existing memories too, by a new policy version."""
        spec = replace(PurposeSpec.of(purposes.access_purpose(slug)), **call.body)
        return Response(PurposeSerializer(purposes.update_purpose(self.actor, spec)).data)


class RetentionImpact(ApiView):
    @endpoint(
        "Preview a shorter retention",
        needs=READ_SETUP,
        query={"retention_days": forms.IntegerField(min_value=1, max_value=purposes.MAX_RETENTION_DAYS)},
        replies={200: ImpactSerializer},
    )
    def get(self, call: Call, slug: str) -> Response:
        purpose, days = purposes.access_purpose(slug), call.query.get("retention_days")
        return Response(ImpactSerializer(enforcement.preview_retention(self.actor, purpose, days)).data)


class Notices(ApiView):
    @endpoint(
        "List a purpose’s notices", needs=[*READ_SETUP, Permission.CONSENTS_WRITE], lists=NoticeSerializer
    )
    def get(self, call: Call, slug: str) -> Response:
        """Newest first. A host shows that one when it asks for consent."""
        return call.query.page(purposes.access_purpose(slug).notices.all())
