from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import READ_SETUP, WRITE_SETUP
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import NO_EFFECT, VERBATIM, Call, endpoint
from memsteward.web.strict import Choice, Object, String
from workflows.exchange.connections import health, setup
from workflows.exchange.connections.stores import OFFERED, webhook
from workflows.models.connections import Connection


class SettingValue(String):
    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(str(data) if type(data) is int else data)  # a port


def _settings(**options: Any) -> serializers.DictField:
    return serializers.DictField(
        child=SettingValue(allow_blank=True, trim_whitespace=False),
        help_text="See /connection-kinds. A secret that is left out is kept, unless the address changes",
        **options,
    )


class NewConnection(Object):
    name = String()
    kind = Choice(list(OFFERED))
    settings = _settings()


class ConnectionChange(Object):
    name = String(required=False)
    settings = _settings(required=False)


class ConnectionSerializer(serializers.Serializer[Connection]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    kind = serializers.CharField()
    settings = serializers.DictField(source="open_settings", help_text="Without the secret ones")
    checked_at = serializers.DateTimeField(allow_null=True)
    problem = serializers.CharField(allow_blank=True, help_text="What was wrong at `checked_at`")
    health = serializers.CharField(
        help_text="manual, untested, failing, working, or unverified if no search has found anyone yet"
    )
    warnings = serializers.ListField(child=serializers.CharField(), help_text="What requests do not reach")
    created_at = serializers.DateTimeField()


class ConnectionWithSecretSerializer(ConnectionSerializer):
    signing_secret = serializers.SerializerMethodField(help_text="A webhook’s; it is not shown again")

    def get_signing_secret(self, connection: Connection) -> str | None:
        return connection.settings.get(webhook.SECRET)


class ConnectionSettingSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    help = serializers.CharField(allow_blank=True)
    default = serializers.CharField(allow_blank=True)
    required = serializers.BooleanField()  # type: ignore[assignment]
    secret = serializers.BooleanField()
    choices = serializers.ListField(child=serializers.CharField())


class ConnectionKindSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    about = serializers.CharField()
    lists_everyone = serializers.BooleanField(help_text="Whether it can be scanned and imported")
    settings = ConnectionSettingSerializer(many=True)


class ConnectionKindsSerializer(serializers.Serializer[Any]):
    results = ConnectionKindSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class NewTrial(Object):
    subject = String(required=False, help_text="Someone whom the store holds, to search for")


class ConnectionTrialSerializer(serializers.Serializer[health.Trial]):
    works = serializers.BooleanField()
    message = serializers.CharField()
    finds_people = serializers.BooleanField(help_text="Until it does, “nothing found” settles no request")
    people = serializers.IntegerField(help_text="In the items that were read")
    known_people = serializers.IntegerField(help_text="How many of those are known here")
    warnings = serializers.ListField(child=serializers.CharField())


class Kinds(ApiView):
    @endpoint("List the kinds of connection", needs=READ_SETUP, replies={200: ConnectionKindsSerializer})
    def get(self, call: Call) -> Response:
        return Response(ConnectionKindsSerializer({"results": OFFERED.values(), "next": None}).data)


class Connections(ApiView):
    @endpoint("List connections", needs=READ_SETUP, lists=ConnectionSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(setup.visible_connections(self.actor))

    @endpoint(
        "Add a connection",
        needs=WRITE_SETUP,
        body=NewConnection,
        replies={201: ConnectionWithSecretSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        """From now on, every access and erasure request waits for it."""
        return Response(
            ConnectionWithSecretSerializer(setup.add_connection(self.actor, **call.body)).data, 201
        )


class OneConnection(ApiView):
    @endpoint("Read a connection", needs=READ_SETUP, replies={200: ConnectionSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(ConnectionSerializer(setup.access_connection(self.actor, id)).data)

    @endpoint(
        "Change a connection", needs=WRITE_SETUP, body=ConnectionChange, replies={200: ConnectionSerializer}
    )
    def patch(self, call: Call, id: UUID) -> Response:
        return Response(ConnectionSerializer(setup.change_connection(self.actor, id, **call.body)).data)

    @endpoint("Remove a connection", needs=WRITE_SETUP, replies={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        """Requests that wait for it then wait for an officer's confirmation."""
        setup.remove_connection(self.actor, id)
        return Response(status=204)


class TryConnection(ApiView):
    @endpoint(
        "Test a connection",
        needs=WRITE_SETUP,
        body=NewTrial,
        replies={200: ConnectionTrialSerializer},
        retry=NO_EFFECT,
    )
    def post(self, call: Call, id: UUID) -> Response:
        return Response(ConnectionTrialSerializer(setup.try_connection(self.actor, id, **call.body)).data)


class RenewSecret(ApiView):
    @endpoint(
        "Replace a webhook’s signing secret",
        needs=WRITE_SETUP,
        replies={200: ConnectionWithSecretSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        return Response(ConnectionWithSecretSerializer(setup.renew_secret(self.actor, id)).data)
