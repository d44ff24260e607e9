"""Staff access to private content, and the safeguards around keys and signing in."""

from django.urls import path

from memsteward.console.grants import grants, memories, safeguards

urlpatterns = [
    path("access", grants.grant_list, name="grants"),
    path("access/<uuid:id>", grants.grant, name="grant"),
    path("access/<uuid:id>/approve", grants.decide, {"approve": True}, name="approve_grant"),
    path("access/<uuid:id>/decline", grants.decide, {"approve": False}, name="decline_grant"),
    path("access/<uuid:id>/end", grants.end, name="end_grant"),
    path("people/<uuid:id>/access", grants.ask, name="ask_access"),
    path("people/<uuid:id>/memories", memories.memories, name="private_memories"),
    path("people/memories/<uuid:id>", memories.memory, name="private_memory"),
    path("people/memories/<uuid:id>/correct", memories.correct, name="correct_private"),
    path("people/memories/<uuid:id>/pause", memories.set_paused, {"paused": True}, name="pause_private"),
    path("people/memories/<uuid:id>/resume", memories.set_paused, {"paused": False}, name="resume_private"),
    path("people/memories/<uuid:id>/delete", memories.delete, name="delete_private"),
    path("safeguards", safeguards.safeguards, name="safeguards"),
    path("safeguards/change", safeguards.change, name="change_safeguards"),
    path("safeguards/<uuid:id>/approve", safeguards.approve, name="give_second_approval"),
    path("safeguards/<uuid:id>/decline", safeguards.decline, name="decline_second_approval"),
]
