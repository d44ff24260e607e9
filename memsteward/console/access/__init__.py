"""Staff access to private content, and the safeguards around keys and signing in."""

from django.urls import path

from memsteward.console.access import grants

urlpatterns = [
    path("access", grants.grant_list, name="grants"),
    path("access/<uuid:id>", grants.grant, name="grant"),
    path("access/<uuid:id>/approve", grants.decide, {"approve": True}, name="approve_grant"),
    path("access/<uuid:id>/decline", grants.decide, {"approve": False}, name="decline_grant"),
    path("access/<uuid:id>/end", grants.end, name="end_grant"),
    path("people/<uuid:id>/access", grants.ask, name="ask_access"),
]
