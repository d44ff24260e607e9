from rest_framework import serializers
from rest_framework.response import Response

from governance.models import ModelEndpoint
from governance.models.base import found
from governance.outbound import model_endpoints
from governance.permissions import READ_SETUP, WRITE_SETUP
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import NO_EFFECT, Call, endpoint
from memsteward.web.strict import Boolean, Object, String


class EndpointRequest(Object):
    url = String(
        max_length=500, help_text="The base of an OpenAI-compatible API, such as https://example.com/v1"
    )
    model = String()
    api_key = String(
        default="",
        allow_blank=True,
        max_length=4000,
        help_text="Left out, the stored one stays, unless the URL changes",
    )
    checks_conflicts = Boolean(default=False, help_text="Also ask it for a second opinion on conflicts")


class EndpointSerializer(serializers.Serializer[ModelEndpoint]):
    url = serializers.URLField()
    model = serializers.CharField()
    checks_conflicts = serializers.BooleanField()
    awaits_approval = serializers.BooleanField(help_text="Nothing is sent until a second person approves")
    has_key = serializers.BooleanField()


class TheEndpoint(ApiView):
    @endpoint("Read the model endpoint", needs=READ_SETUP, replies={200: EndpointSerializer})
    def get(self, call: Call) -> Response:
        return Response(EndpointSerializer(found(model_endpoints.stored())).data)

    @endpoint(
        "Set the model endpoint", needs=WRITE_SETUP, body=EndpointRequest, replies={200: EndpointSerializer}
    )
    def put(self, call: Call) -> Response:
        """Extraction and summaries then send conversations there, with secrets removed."""
        return Response(EndpointSerializer(model_endpoints.set_endpoint(self.actor, **call.body)).data)

    @endpoint("Remove the model endpoint", needs=WRITE_SETUP, replies={204: None})
    def delete(self, call: Call) -> Response:
        model_endpoints.remove_endpoint(self.actor)
        return Response(status=204)


class TryEndpoint(ApiView):
    @endpoint("Test the model endpoint", needs=WRITE_SETUP, replies={204: None}, retry=NO_EFFECT)
    def post(self, call: Call) -> Response:
        """Sends a fixed greeting. A 409 says what went wrong."""
        model_endpoints.try_endpoint(self.actor)
        return Response(status=204)
