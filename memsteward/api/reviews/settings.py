from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from governance.models import ReviewSettings
from governance.permissions import READ_SETUP, WRITE_SETUP
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.web.strict import Boolean, Choice, Integer, Object, String
from workflows.reviews import digests, settings


class ReviewSettingsChange(Object):
    target_hours = Integer(required=False, min_value=1, max_value=settings.MAX_TARGET_HOURS)
    digest = Choice(ReviewSettings.Digest.values, required=False)
    digest_hour = Integer(required=False, min_value=0, max_value=23, help_text="In UTC")
    digest_by_email = Boolean(required=False)
    chat = Choice(
        ["", *ReviewSettings.Chat.values], required=False, allow_blank=True, help_text="Empty for none"
    )
    chat_url = String(required=False, max_length=settings.MAX_URL, help_text="It is never shown again")


class ReviewSettingsSerializer(ModelReply[ReviewSettings]):
    class Meta:
        model = ReviewSettings
        fields = ["target_hours", "digest", "digest_hour", "digest_by_email", "chat", "chat_problem"]


class ChannelTrialSerializer(serializers.Serializer[Any]):
    ok = serializers.BooleanField(help_text="The channel’s webhook accepted the post")
    problem = serializers.CharField(allow_blank=True)


class Settings(ApiView):
    @endpoint("Read the review settings", needs=READ_SETUP, replies={200: ReviewSettingsSerializer})
    def get(self, call: Call) -> Response:
        return Response(ReviewSettingsSerializer(settings.current()).data)

    @endpoint(
        "Change the review settings",
        needs=WRITE_SETUP,
        body=ReviewSettingsChange,
        replies={200: ReviewSettingsSerializer},
    )
    def patch(self, call: Call) -> Response:
        return Response(ReviewSettingsSerializer(settings.change(self.actor, **call.body)).data)


class TryChannel(ApiView):
    @endpoint("Post a test digest", needs=WRITE_SETUP, replies={200: ChannelTrialSerializer}, retry=VERBATIM)
    def post(self, call: Call) -> Response:
        problem = digests.try_channel(self.actor)
        return Response({"ok": not problem, "problem": problem})
