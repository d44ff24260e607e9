from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django import forms
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from audit.vocabulary import ActorType
from governance import reviews
from governance.actors import StaffActor
from governance.errors import Refusal
from governance.models import Review
from governance.people.context import load_context
from governance.permissions import Permission
from governance.reviews import MAX_AT_ONCE, MAX_REASON
from governance.vocabulary import Source
from memories.access.loaders import snapshot_for
from memories.conflicts.groups import members, of_proposals
from memories.content import MAX_TEXT
from memories.review import approval, rejections
from memories.versions import provenance
from memories.vocabulary import Restriction, Status
from memories.writing import writes
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, OnRetry, endpoint
from memsteward.api.memories import shapes
from memsteward.api.memories.memories import ADMISSION_REPLIES, ADMISSION_RETRY, admission_reply
from memsteward.api.state.approvals import ActionSerializer, actions_behind
from memsteward.web.filters import ReviewFilter
from memsteward.web.strict import Choice, Id, List, Object, String
from workflows.reviews import settings
from workflows.reviews.queue import matching

_NEEDS = [Permission.REVIEWS_DECIDE]


class DecisionRequest(Object):
    digest = String(help_text="Of the review as you read it")
    reason = String(**shapes.optional(allow_blank=True, max_length=MAX_REASON))


class Resubmission(shapes.MemoryChange):
    digest = String()
    subject = source = None  # type: ignore[assignment]


class OriginSerializer(serializers.Serializer[provenance.Origin]):
    version = serializers.IntegerField()
    author_type = serializers.ChoiceField(ActorType.values)
    author_id = serializers.UUIDField(allow_null=True)
    source_type = serializers.ChoiceField(Source.values, source="source")
    source_ref = serializers.CharField(allow_null=True)


class EarlierRejectionSerializer(serializers.Serializer[Review]):
    id = serializers.UUIDField(help_text="Of its review")
    decided_at = serializers.DateTimeField()
    reason = serializers.CharField(allow_null=True)


class ReviewSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    kind = serializers.CharField(help_text="memory, or action")
    status = serializers.ChoiceField(Review.Status.values)
    digest = serializers.CharField(help_text="Covers the content, scope, purpose and expiry")
    created_at = serializers.DateTimeField()
    decided_at = serializers.DateTimeField(allow_null=True)
    decided_by = serializers.UUIDField(source="decided_by_id", allow_null=True)
    reason = serializers.CharField(allow_null=True)
    self_approved = serializers.BooleanField()
    group = serializers.SerializerMethodField(help_text="Shared by waiting proposals on one matter")
    times_proposed = serializers.SerializerMethodField(help_text="While it waits: this wording, with repeats")
    proposers = serializers.SerializerMethodField(help_text="While it waits: by how many")
    assignee = serializers.UUIDField(source="assignee_id", allow_null=True)
    due_at = serializers.SerializerMethodField(help_text="By the target for deciding")
    escalation = serializers.ChoiceField(Review.Escalation.values, allow_blank=True)
    remembered = serializers.BooleanField(
        source="is_remembered", help_text="Its rejection refuses the same again"
    )
    resembles = serializers.SerializerMethodField(help_text="A similar proposal that was rejected")
    approvals = serializers.SerializerMethodField()
    approvals_needed = serializers.SerializerMethodField()
    reasons = serializers.SerializerMethodField(help_text="What admission wants the reviewer to know")
    own = serializers.SerializerMethodField(help_text="You had a hand in it, so you cannot approve it")
    memory = serializers.SerializerMethodField(help_text="As proposed")
    origin = serializers.SerializerMethodField(
        help_text="After an edit or a renewal: where the words came from"
    )
    current = serializers.SerializerMethodField(help_text="The version that serves while this one waits")
    action = serializers.SerializerMethodField(help_text="What an agent asks to do")

    def get_group(self, review: Review) -> UUID | None:
        return review.group_id if review.is_open and review.group_id in self.context["groups"] else None

    def get_times_proposed(self, review: Review) -> int | None:
        return support.times if (support := self.context["support"].get(review.id)) else None

    def get_proposers(self, review: Review) -> int | None:
        return len(support.proposers) if (support := self.context["support"].get(review.id)) else None

    def get_due_at(self, review: Review) -> datetime:
        target: timedelta = self.context["target"]
        return review.created_at + target

    @extend_schema_field(EarlierRejectionSerializer(allow_null=True))
    def get_resembles(self, review: Review) -> Any:
        rejected = self.context["resembled"].get(review.id)
        return EarlierRejectionSerializer(rejected).data if rejected else None

    def get_approvals(self, review: Review) -> int:
        return len(review.approver_ids)

    def get_approvals_needed(self, review: Review) -> int:
        return reviews.approvers_needed(review, self.context["tenant"].policy)

    @extend_schema_field(shapes.ReasonSerializer(many=True))
    def get_reasons(self, review: Review) -> Any:
        item = self.context["items"].get(review.id) if review.status == Review.Status.OPEN else None
        notes = (
            approval.notes_on(self.context["tenant"], item, self.context["origins"].get(item.id))
            if item
            else []
        )
        if rejected := self.context["resembled"].get(review.id):
            notes.append(rejections.note_on(rejected))
        return shapes.ReasonSerializer(notes, many=True).data

    @extend_schema_field(OriginSerializer(allow_null=True))
    def get_origin(self, review: Review) -> Any:
        item = self.context["items"].get(review.id)
        origin = item and self.context["origins"].get(item.id)
        return OriginSerializer(origin).data if origin else None

    def get_own(self, review: Review) -> bool:
        return reviews.is_own(self.context["actor"], review)

    @extend_schema_field(shapes.MemorySerializer(allow_null=True))
    def get_memory(self, review: Review) -> Any:
        return self.context["proposed"].get(review.id)

    @extend_schema_field(shapes.MemorySerializer(allow_null=True))
    def get_current(self, review: Review) -> Any:
        return self.context["current"].get(review.id)

    @extend_schema_field(ActionSerializer(allow_null=True))
    def get_action(self, review: Review) -> Any:
        return self.context["actions"].get(review.id)


def present(actor: StaffActor, rows: list[Review]) -> Any:
    items = approval.items_of(rows)
    proposed = {key: snapshot_for(actor, item.memory, item) for key, item in items.items()}
    current = {
        key: snapshot_for(actor, item.memory)
        for key, item in items.items()
        if item.memory.status == Status.ACTIVE and item.memory.pending_id == item.id
    }
    context: dict[str, Any] = {
        name: dict(zip(snapshots, shapes.present(list(snapshots.values())), strict=True))
        for name, snapshots in (("proposed", proposed), ("current", current))
    }
    context["origins"] = provenance.origins(item for key, item in items.items() if proposed[key].content)
    context["tenant"] = load_context()
    context["groups"], context["target"] = of_proposals.groups_of(actor, rows), settings.current().target
    context["support"] = members.support_of([each for each in rows if each.is_open and each.id in items])
    context["resembled"] = rejections.resembled_by(rows)
    context["actions"] = actions_behind(actor, rows)
    return ReviewSerializer(rows, many=True, context={"actor": actor, "items": items, **context}).data


def one_review(view: ApiView, review_id: UUID) -> Any:
    return present(view.staff, [reviews.access_review(view.staff, review_id)])[0]


_DECISION: dict[str, Any] = {
    "needs": _NEEDS,
    "body": DecisionRequest,
    "replies": {200: ReviewSerializer},
    "retry": OnRetry(lambda data: data["id"], one_review),
}


class Reviews(ApiView):
    @endpoint(
        "List reviews",
        needs=_NEEDS,
        query={
            "query": forms.CharField(required=False, max_length=MAX_TEXT, help_text="Words of the proposal")
        },
        filters=ReviewFilter,
        lists=ReviewSerializer,
    )
    def get(self, call: Call) -> Response:
        """Oldest first. A reviewer sees those of their teams."""
        visible, words = reviews.visible_reviews(self.staff), call.query.get("query")
        found = matching(self.staff, visible, words) if words else visible
        return call.query.page(found, lambda rows: present(self.staff, rows), order="created_at")


class OneReview(ApiView):
    @endpoint("Read a review", needs=_NEEDS, replies={200: ReviewSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(one_review(self, id))


class Approve(ApiView):
    @endpoint("Approve", **_DECISION)
    def post(self, call: Call, id: UUID) -> Response:
        """409 if it changed or was decided; 403 for one's own. It stays open if it needs a second."""
        reviews.approve_review(self.staff, id, call.body["digest"], call.body.get("reason") or "")
        return Response(one_review(self, id))


class Reject(ApiView):
    @endpoint("Reject", **_DECISION)
    def post(self, call: Call, id: UUID) -> Response:
        reviews.reject_review(self.staff, id, call.body["digest"], call.body.get("reason") or "")
        return Response(one_review(self, id))


class Resubmit(ApiView):
    @endpoint(
        "Edit and resubmit",
        needs=_NEEDS,
        body=Resubmission,
        replies=ADMISSION_REPLIES,
        retry=ADMISSION_RETRY,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """The review stays open, with a new digest, for someone else to approve."""
        digest = call.body.pop("digest")
        return admission_reply(writes.resubmit(self.staff, id, digest, shapes.changes_in(call.body)))


class SeenReview(Object):
    id = Id()
    digest = String()


class Decisions(Object):
    decision = Choice(["approve", "reject"])
    reviews = List(SeenReview(), min_length=1, max_length=MAX_AT_ONCE)
    reason = String(default="", allow_blank=True, max_length=MAX_REASON)


class DecidedSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    result = serializers.CharField(help_text="The review’s status, or the code of its refusal")
    restrictions = serializers.ListField(
        child=serializers.ChoiceField(Restriction.values),
        help_text="What keeps its memory from agents even so",
    )


class DecidedManySerializer(serializers.Serializer[Any]):
    results = DecidedSerializer(many=True)


class DecideMany(ApiView):
    @endpoint(
        "Decide several", needs=_NEEDS, body=Decisions, replies={200: DecidedManySerializer}, retry=VERBATIM
    )
    def post(self, call: Call) -> Response:
        """Each is decided on its own, against its digest."""
        digests = {seen["id"]: seen["digest"] for seen in call.body["reviews"]}
        decided = reviews.decide_many(
            self.staff, digests, approve=call.body["decision"] == "approve", reason=call.body["reason"]
        )
        memories = approval.memories_of(each for each in decided.values() if isinstance(each, Review))
        results = [
            {
                "id": key,
                "result": each.code if isinstance(each, Refusal) else each.status,
                "restrictions": memories[key].restrictions if key in memories else [],
            }
            for key, each in decided.items()
        ]
        return Response(DecidedManySerializer({"results": results}).data)
