from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from governance.reviews import MAX_REASON
from memories.conflicts.groups import of_conflicts, of_proposals
from memories.conflicts.groups.members import Group, Member
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.reviews.queue import SeenReview
from memsteward.web.strict import Id, List, Object, String

_NEEDS = [Permission.REVIEWS_DECIDE]


class GroupMemberSerializer(serializers.Serializer[Member]):
    id = serializers.UUIDField(help_text="Of the review or, if it is in use, of the memory")
    digest = serializers.CharField()
    in_use = serializers.SerializerMethodField()
    memory_id = serializers.UUIDField(source="memory.id")
    scope = serializers.CharField(source="memory.scope")
    text = serializers.CharField(source="version.content.text")
    times_proposed = serializers.IntegerField(source="support.times")
    proposers = serializers.SerializerMethodField()

    def get_in_use(self, member: Member) -> bool:
        return member.review is None

    def get_proposers(self, member: Member) -> int:
        return len(member.support.proposers)


class GroupSerializer(serializers.Serializer[Group]):
    id = serializers.UUIDField()
    times_proposed = serializers.IntegerField(source="support.times")
    proposers = serializers.SerializerMethodField()
    members = GroupMemberSerializer(many=True)

    def get_proposers(self, group: Group) -> int:
        return len(group.support.proposers)


class ConflictGroupDecision(Object):
    members = List(SeenReview(), min_length=1, help_text="Every member, as you read it")
    keep = List(Id(), help_text="The members to keep: usually one")


class GroupDecision(ConflictGroupDecision):
    reason = String(default="", allow_blank=True, max_length=MAX_REASON, help_text="For the rejected")


class LostConflictsSerializer(serializers.Serializer[Any]):
    conflicts = serializers.ListField(
        child=serializers.UUIDField(),
        help_text="One for each memory that has lost. Undoing it brings that back",
    )


class GroupDecidedSerializer(LostConflictsSerializer):
    approved = serializers.ListField(child=serializers.UUIDField())
    endorsed = serializers.ListField(
        child=serializers.UUIDField(), help_text="These need a second approver, and until then the rest stay"
    )
    rejected = serializers.ListField(child=serializers.UUIDField())


def _digests(call: Call) -> dict[UUID, str]:
    return {each["id"]: each["digest"] for each in call.body["members"]}


class OneGroup(ApiView):
    @endpoint("Read a group of proposals", needs=_NEEDS, replies={200: GroupSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """With the memories in use that they repeat or contradict."""
        return Response(GroupSerializer(of_proposals.access_group(self.staff, id)).data)


class DecideGroup(ApiView):
    @endpoint(
        "Decide a group",
        needs=_NEEDS,
        body=GroupDecision,
        replies={200: GroupDecidedSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """Other proposals are rejected, and other memories set aside. An empty `keep` only rejects."""
        decided = of_proposals.decide(self.staff, id, _digests(call), call.body["keep"], call.body["reason"])
        parts = {name: getattr(decided, name) for name in ("approved", "endorsed", "rejected")}
        ids = {
            name: [each.id for each in rows] for name, rows in {**parts, "conflicts": decided.lost}.items()
        }
        return Response(GroupDecidedSerializer(ids).data)


class ConflictGroup(ApiView):
    @endpoint("Read a conflict’s group", needs=_NEEDS, replies={200: GroupSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """The shared memories that open conflicts connect with these two."""
        return Response(GroupSerializer(of_conflicts.access_group(self.staff, id)).data)

    @endpoint(
        "Decide a conflict’s group",
        needs=_NEEDS,
        body=ConflictGroupDecision,
        replies={200: LostConflictsSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call, id: UUID) -> Response:
        lost = of_conflicts.decide(self.staff, id, _digests(call), call.body["keep"])
        return Response(LostConflictsSerializer({"conflicts": [each.id for each in lost]}).data)
