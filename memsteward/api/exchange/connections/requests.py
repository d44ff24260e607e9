from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, OnRetry, endpoint
from memsteward.api.core.replies import ModelReply
from memsteward.web.strict import Choice, Object, String
from workflows.compliance.requests.access import access_request
from workflows.compliance.stores import asking
from workflows.compliance.stores.outcomes import Outcome
from workflows.models.connections import Errand

_READ, _WRITE = [Permission.REQUESTS_READ], [Permission.REQUESTS_WRITE]


class ErrandConfirmation(Object):
    note = String(help_text="What was done. It outlives an erasure, so name no one")
    findings = String(
        required=False, allow_blank=True, help_text="For an access request: what the store holds"
    )


class ErrandDecision(Object):
    decision = Choice(
        Errand.Decision.values, help_text="Whether the `doubtful` items are deleted or copied too"
    )


class ErrandSerializer(ModelReply[Errand]):
    connection = serializers.CharField(source="name")
    newer = serializers.IntegerField(help_text="Items dated after the erasure began, which stay")
    doubtful = serializers.IntegerField(help_text="Items that may be newer, or someone else’s")
    sentence = serializers.SerializerMethodField(help_text="What a receipt or a letter says")

    class Meta:
        model = Errand
        fields = [
            *("id", "connection_id", "connection", "kind", "result", "found", "ids_asked", "newer"),
            *("doubtful", "decision", "sentence", "attempts", "problem", "note", "confirmed_by_id"),
            "settled_at",
        ]

    def get_sentence(self, errand: Errand) -> str:
        return Outcome.of(errand).sentence


def _one(view: ApiView, errand_id: UUID) -> Any:
    return ErrandSerializer(asking.access_errand(view.actor, errand_id)).data


_RETRY = OnRetry(lambda data: data["id"], _one)


class Errands(ApiView):
    @endpoint("List what a request needs of each connection", needs=_READ, lists=ErrandSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        return call.query.page(asking.errands_of(self.actor, access_request(self.actor, id).id))


class Retry(ApiView):
    @endpoint("Try a connection again now", needs=_WRITE, replies={200: ErrandSerializer}, retry=_RETRY)
    def post(self, call: Call, id: UUID) -> Response:
        return Response(_one(self, asking.retry(self.actor, id).id))


class Decide(ApiView):
    @endpoint(
        "Decide whether a request covers a store’s doubtful items",
        needs=_WRITE,
        body=ErrandDecision,
        replies={200: ErrandSerializer},
        retry=_RETRY,
    )
    def post(self, call: Call, id: UUID) -> Response:
        return Response(_one(self, asking.decide(self.actor, id, **call.body).id))


class Confirm(ApiView):
    @endpoint(
        "Confirm that a store was seen to by hand",
        needs=_WRITE,
        body=ErrandConfirmation,
        replies={200: ErrandSerializer},
        retry=_RETRY,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """The receipt says that this rests on staff's word."""
        return Response(_one(self, asking.confirm(self.actor, id, **call.body).id))
