from django.urls import path

from memsteward.api.reviews import discussion, groups, queue, settings, upkeep

urlpatterns = [
    path("reviews", queue.Reviews.as_view(), name="reviews"),
    path("reviews/decisions", queue.DecideMany.as_view(), name="decide_many"),
    path("reviews/settings", settings.Settings.as_view(), name="review_settings"),
    path("reviews/settings/test", settings.TryChannel.as_view(), name="try_channel"),
    path("reviews/groups/<uuid:id>", groups.OneGroup.as_view(), name="review_group"),
    path("reviews/groups/<uuid:id>/decide", groups.DecideGroup.as_view(), name="decide_group"),
    path("reviews/<uuid:id>", queue.OneReview.as_view(), name="review"),
    path("reviews/<uuid:id>/approve", queue.Approve.as_view(), name="approve"),
    path("reviews/<uuid:id>/reject", queue.Reject.as_view(), name="reject"),
    path("reviews/<uuid:id>/resubmit", queue.Resubmit.as_view(), name="resubmit"),
    path("reviews/<uuid:id>/lift", discussion.Lift.as_view(), name="lift_rejection"),
    path("reviews/<uuid:id>/assign", discussion.Assign.as_view(), name="assign_review"),
    path("reviews/<uuid:id>/comments", discussion.Comments.as_view(), name="comments"),
    path("conflicts/<uuid:id>/group", groups.ConflictGroup.as_view(), name="conflict_group"),
    path("upkeep", upkeep.Upkeep.as_view(), name="upkeep"),
]
