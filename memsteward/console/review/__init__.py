"""The review queue, and the upkeep of what it has approved."""

from django.urls import path

from memsteward.console.review import bulk, deciding, discussion, groups, queue, settings, upkeep

urlpatterns = [
    path("reviews", queue.queue, name="reviews"),
    path("reviews/decide", bulk.decide, name="decide_many"),
    path("reviews/settings", settings.edit, name="review_settings"),
    path("reviews/settings/test", settings.try_channel, name="try_channel"),
    path("reviews/<uuid:id>", queue.queue, name="review"),
    path("reviews/<uuid:id>/group", groups.of_proposal, name="review_group"),
    path("reviews/<uuid:id>/approve", deciding.approve, name="approve"),
    path("reviews/<uuid:id>/reject", deciding.reject, name="reject"),
    path("reviews/<uuid:id>/resubmit", deciding.resubmit, name="resubmit"),
    path("reviews/<uuid:id>/lift", deciding.lift, name="lift_rejection"),
    path("reviews/<uuid:id>/assign", discussion.assign, name="assign_review"),
    path("reviews/<uuid:id>/comment", discussion.comment, name="comment"),
    path("conflicts/<uuid:id>/group", groups.of_conflict, name="conflict_group"),
    path("memories/upkeep", upkeep.upkeep_list, name="upkeep"),
    path("memories/upkeep/decide", upkeep.decide, name="decide_upkeep"),
]
