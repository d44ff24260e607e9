from typing import Any
from uuid import UUID

from django import forms
from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import READ_SETUP, WRITE_SETUP
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, OnRetry, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.web.strict import Boolean, Choice, Id, List, Object, String
from workflows.exchange.webhooks import setup
from workflows.models.webhooks import MAX_URL, Delivery, Topic, Webhook


class NewWebhook(Object):
    url = String(max_length=MAX_URL)
    topics = List(Choice(Topic.values))
    name = String(required=False)


class WebhookChange(Object):
    url = String(max_length=MAX_URL, required=False)
    topics = List(Choice(Topic.values), required=False)
    name = String(required=False)
    enabled = Boolean(required=False)


class Resending(Object):
    delivery_id = Id(required=False, help_text="By default, all that were given up")


class WebhookSerializer(ModelReply[Webhook]):
    topics = serializers.ListField(child=serializers.CharField())
    failures = serializers.IntegerField(help_text="Failed attempts since the last that succeeded")

    class Meta:
        model = Webhook
        fields = ["id", "name", "url", "topics", "enabled", "failures", "created_at"]


class WebhookWithSecretSerializer(WebhookSerializer):
    secret = serializers.CharField(help_text="Shown only now. For any Standard Webhooks library")


class DeliverySerializer(serializers.Serializer[Delivery]):
    id = serializers.UUIDField(help_text="The webhook-id header")
    status = serializers.CharField(help_text="pending, delivered or failed")
    message = serializers.JSONField()
    attempts = serializers.JSONField(help_text="Each has `at`, and `status` or `error`")
    created_at = serializers.DateTimeField()
    due_at = serializers.DateTimeField()


class QueuedSerializer(serializers.Serializer[Any]):
    queued = serializers.IntegerField()


def _with_secret(view: ApiView, webhook_id: UUID) -> Any:
    return WebhookWithSecretSerializer(setup.access_webhook(view.actor, webhook_id)).data


_SECRET_AGAIN = OnRetry(lambda data: data["id"], _with_secret)


class Webhooks(ApiView):
    @endpoint("List webhooks", needs=READ_SETUP, lists=WebhookSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(setup.visible_webhooks(self.actor))

    @endpoint(
        "Add a webhook",
        needs=WRITE_SETUP,
        body=NewWebhook,
        replies={201: WebhookWithSecretSerializer},
        retry=_SECRET_AGAIN,
    )
    def post(self, call: Call) -> Response:
        """Its messages hold only ids, and are signed as standardwebhooks.com describes."""
        return Response(WebhookWithSecretSerializer(setup.create_webhook(self.actor, **call.body)).data, 201)


class OneWebhook(ApiView):
    @endpoint("Read a webhook", needs=READ_SETUP, replies={200: WebhookSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(WebhookSerializer(setup.access_webhook(self.actor, id)).data)

    @endpoint("Change a webhook", needs=WRITE_SETUP, body=WebhookChange, replies={200: WebhookSerializer})
    def patch(self, call: Call, id: UUID) -> Response:
        return Response(WebhookSerializer(setup.update_webhook(self.actor, id, **call.body)).data)

    @endpoint("Remove a webhook", needs=WRITE_SETUP, replies={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        setup.remove_webhook(self.actor, id)
        return Response(status=204)


class Secret(ApiView):
    @endpoint(
        "Replace a webhook’s secret",
        needs=WRITE_SETUP,
        replies={200: WebhookWithSecretSerializer},
        retry=_SECRET_AGAIN,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """For 24 hours, messages are signed with both."""
        return Response(WebhookWithSecretSerializer(setup.replace_secret(self.actor, id)).data)


class Trial(ApiView):
    @endpoint("Send a test message", needs=WRITE_SETUP, replies={200: DeliverySerializer}, retry=VERBATIM)
    def post(self, call: Call, id: UUID) -> Response:
        return Response(DeliverySerializer(setup.send_test(self.actor, id)).data)


class Deliveries(ApiView):
    @endpoint(
        "List a webhook’s deliveries",
        needs=READ_SETUP,
        query={"status": forms.ChoiceField(required=False, choices=Delivery.Status.choices)},
        lists=DeliverySerializer,
    )
    def get(self, call: Call, id: UUID) -> Response:
        return call.query.page(setup.deliveries_of(self.actor, id, call.query.get("status")))


class Resend(ApiView):
    @endpoint(
        "Send messages again",
        needs=WRITE_SETUP,
        body=Resending,
        replies={202: QueuedSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        return Response({"queued": setup.send_again(self.actor, id, **call.body)}, 202)


urlpatterns = [
    path("webhooks", Webhooks.as_view(), name="webhooks"),
    path("webhooks/<uuid:id>", OneWebhook.as_view(), name="webhook"),
    path("webhooks/<uuid:id>/secret", Secret.as_view(), name="webhook_secret"),
    path("webhooks/<uuid:id>/test", Trial.as_view(), name="test_webhook"),
    path("webhooks/<uuid:id>/deliveries", Deliveries.as_view(), name="deliveries"),
    path("webhooks/<uuid:id>/resend", Resend.as_view(), name="resend"),
]
