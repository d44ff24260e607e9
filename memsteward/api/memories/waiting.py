"""What waits for a person, for a host that asks them in its own interface."""

from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance.people.subjects import find_subject
from governance.permissions import Permission
from memories.access import reading
from memories.lifecycle import preferring
from memories.models import Version
from memories.review import waiting
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Awaits
from memories.writing import sharing
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.memories.memories import ADMISSION_REPLIES, ADMISSION_RETRY, admission_reply
from memsteward.api.memories.shapes import UnownedMemorySerializer
from memsteward.api.people.consents import SUBJECT
from memsteward.web.strict import Boolean, Integer, Object, String

_RELAY = [Permission.CONSENTS_WRITE]


class Answer(Object):
    version = Integer(min_value=1, help_text="The one that the person saw")


class ShareRequest(Object):
    team = String()


class StandingRequest(Object):
    standing = Boolean(help_text="Whether it is supplied whatever the query")


class ReleasedSerializer(serializers.Serializer[Any]):
    consent_id = serializers.UUIDField(source="id")
    released = serializers.ListField(source="released_ids", child=serializers.UUIDField())


class WaitingSerializer(UnownedMemorySerializer):
    awaits = serializers.ListField(child=serializers.ChoiceField(Awaits.values))
    also_releases = serializers.SerializerMethodField(help_text="The other memories that a yes puts into use")

    def get_also_releases(self, snapshot: Snapshot) -> list[UUID]:
        return [each.memory_id for each in self.context["released"][snapshot.id]]


class Waiting(ApiView):
    @endpoint("List what waits for a person", needs=_RELAY, query=SUBJECT, lists=WaitingSerializer)
    def get(self, call: Call) -> Response:
        """For showing to the person, never to a model. The text also needs `memories:read`."""
        agent, subject = self.agent, find_subject(self.actor, call.query.get("subject"))

        def present(versions: list[Version]) -> Any:
            may_read = agent.can(Permission.MEMORIES_READ)
            snapshots = [
                Snapshot.of(each.memory, each, readable=may_read and each.sensitivity in agent.sensitivities)
                for each in versions
            ]
            return WaitingSerializer(
                reading.note_reading(agent, snapshots, subject.id if subject else None),
                many=True,
                context={"released": waiting.released_with(versions)},
            ).data

        return call.query.page(waiting.to_relay(agent, subject), present)


class Accept(ApiView):
    @endpoint(
        "Pass on a person’s yes",
        needs=_RELAY,
        body=Answer,
        replies={200: ReleasedSerializer, 204: None},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """This also gives whatever consent the memory needs. 200 if that put other memories into use."""
        consent = waiting.accept(self.actor, id, call.body["version"]).consent
        if consent and consent.released_ids:
            return Response(ReleasedSerializer(consent).data)
        return Response(status=204)


class Decline(ApiView):
    @endpoint("Pass on a person’s no", needs=_RELAY, body=Answer, replies={204: None}, retry=VERBATIM)
    def post(self, call: Call, id: UUID) -> Response:
        """The same, in any words, is refused from now on, until its item is removed from `/blocks`."""
        waiting.decline(self.actor, id, call.body["version"])
        return Response(status=204)


class Standing(ApiView):
    @endpoint(
        "Pass on when a person wants a memory used",
        needs=_RELAY,
        body=StandingRequest,
        replies={204: None},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """It keeps its source, and later versions follow this choice."""
        preferring.set_standing(self.actor, id, call.body["standing"])
        return Response(status=204)


class Share(ApiView):
    @endpoint(
        "Offer a private memory to a team",
        needs=[Permission.MEMORIES_WRITE],
        body=ShareRequest,
        replies=ADMISSION_REPLIES,
        retry=ADMISSION_RETRY,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """A copy of its text waits for the person's agreement, then for review."""
        return admission_reply(sharing.share(self.actor, id, call.body["team"]))


class Unshare(ApiView):
    @endpoint(
        "Pass on that a person takes their sharing back", needs=_RELAY, replies={204: None}, retry=VERBATIM
    )
    def post(self, call: Call, id: UUID) -> Response:
        """The id is that of the shared copy, which is deleted."""
        sharing.stop_sharing(self.actor, id)
        return Response(status=204)
