from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance import reviews
from governance.models import Comment
from governance.permissions import Permission
from memories.review import rejections
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, OnRetry, endpoint
from memsteward.api.reviews.queue import ReviewSerializer, one_review
from memsteward.web.strict import Id, Object, String
from workflows.reviews import discussion

_NEEDS = [Permission.REVIEWS_DECIDE]
_CHANGE: dict[str, Any] = {
    "needs": _NEEDS,
    "replies": {200: ReviewSerializer},
    "retry": OnRetry(lambda data: data["id"], one_review),
}


class Assignment(Object):
    assignee = Id(allow_null=True, help_text="A staff member’s id, or null for anyone")


class NewComment(Object):
    text = String()


class CommentSerializer(serializers.Serializer[Comment]):
    id = serializers.UUIDField()
    author_id = serializers.UUIDField()
    text = serializers.CharField()
    created_at = serializers.DateTimeField()


def _comment(view: ApiView, comment_id: UUID) -> Any:
    return CommentSerializer(discussion.access_comment(view.staff, comment_id)).data


class Lift(ApiView):
    @endpoint("Lift a rejection", **_CHANGE)
    def post(self, call: Call, id: UUID) -> Response:
        """The same can then be proposed again."""
        return Response(one_review(self, rejections.lift(self.staff, id).id))


class Assign(ApiView):
    @endpoint("Assign a review", body=Assignment, **_CHANGE)
    def post(self, call: Call, id: UUID) -> Response:
        """Its group goes with it. Others can still decide it."""
        return Response(one_review(self, discussion.assign_review(self.staff, id, call.body["assignee"]).id))


class Comments(ApiView):
    @endpoint("List a review’s comments", needs=_NEEDS, lists=CommentSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        return call.query.page(
            discussion.comments_on([reviews.access_review(self.staff, id)]), order="created_at"
        )

    @endpoint(
        "Comment on a review",
        needs=_NEEDS,
        body=NewComment,
        replies={201: CommentSerializer},
        retry=OnRetry(lambda data: data["id"], _comment),
    )
    def post(self, call: Call, id: UUID) -> Response:
        return Response(CommentSerializer(discussion.comment_on(self.staff, id, call.body["text"])).data, 201)
