from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from memsteward.api import (
    agents,
    audit,
    jobs,
    keys,
    memories,
    people,
    portal_links,
    purposes,
    recall,
    reviews,
    staff,
    teams,
    tenant,
)
from memsteward.api.base import AlwaysJson

app_name = "api"

# Swagger UI styles its elements inline and draws its icons from data: URLs. Scripts stay strict.
_docs = csp_update({"style-src": [SELF, UNSAFE_INLINE], "img-src": [SELF, "data:"]})(
    SpectacularSwaggerSplitView.as_view(url_name="api:schema")
)

urlpatterns = [
    path("memories", memories.Memories.as_view(), name="memories"),
    path("memories/<uuid:id>", memories.OneMemory.as_view(), name="memory"),
    path("memories/<uuid:id>/versions", memories.Versions.as_view(), name="versions"),
    path("memories/<uuid:id>/uses", recall.Uses.as_view(), name="uses"),
    path("memories/<uuid:id>/pause", memories.Pause.as_view(), name="pause"),
    path("memories/<uuid:id>/resume", memories.Resume.as_view(), name="resume"),
    path("recall", recall.Recall.as_view(), name="recall"),
    path("traces/<uuid:id>", recall.OneTrace.as_view(), name="trace"),
    path("portal-links", portal_links.PortalLinks.as_view(), name="portal_links"),
    path("reviews", reviews.Reviews.as_view(), name="reviews"),
    path("reviews/<uuid:id>", reviews.OneReview.as_view(), name="review"),
    path("reviews/<uuid:id>/approve", reviews.Approve.as_view(), name="approve"),
    path("reviews/<uuid:id>/reject", reviews.Reject.as_view(), name="reject"),
    path("reviews/<uuid:id>/resubmit", reviews.Resubmit.as_view(), name="resubmit"),
    path("audit/events", audit.Events.as_view(), name="events"),
    path("audit/events/<uuid:event_id>", audit.OneEvent.as_view(), name="event"),
    path("subjects", people.Subjects.as_view(), name="subjects"),
    path("subjects/<uuid:id>", people.OneSubject.as_view(), name="subject"),
    path("agents", agents.Agents.as_view(), name="agents"),
    path("agents/<slug:slug>", agents.OneAgent.as_view(), name="agent"),
    path("agents/<slug:slug>/keys", keys.AgentKeys.as_view(), name="agent_keys"),
    path("keys", keys.Keys.as_view(), name="keys"),
    path("keys/<uuid:id>/rotate", keys.Rotate.as_view(), name="rotate_key"),
    path("keys/<uuid:id>/revoke", keys.Revoke.as_view(), name="revoke_key"),
    path("teams", teams.Teams.as_view(), name="teams"),
    path("teams/<slug:slug>", teams.OneTeam.as_view(), name="team"),
    path("teams/<slug:slug>/members", teams.Members.as_view(), name="members"),
    path("teams/<slug:slug>/members/<uuid:subject_id>", teams.OneMember.as_view(), name="member"),
    path("staff", staff.AllStaff.as_view(), name="all_staff"),
    path("staff/<uuid:id>", staff.OneStaff.as_view(), name="staff"),
    path("invitations", staff.Invitations.as_view(), name="invitations"),
    path("invitations/<uuid:id>", staff.OneInvitation.as_view(), name="invitation"),
    path("purposes", purposes.Purposes.as_view(), name="purposes"),
    path("purposes/<slug:slug>", purposes.OnePurpose.as_view(), name="purpose"),
    path("jobs", jobs.Jobs.as_view(), name="jobs"),
    path("jobs/<uuid:id>", jobs.OneJob.as_view(), name="job"),
    path("jobs/<uuid:id>/retry", jobs.Retry.as_view(), name="retry_job"),
    path("tenant", tenant.ThisTenant.as_view(), name="tenant"),
    path("overview", tenant.Overview.as_view(), name="overview"),
    path("schema", SpectacularJSONAPIView.as_view(content_negotiation_class=AlwaysJson), name="schema"),
    path("docs", _docs, name="docs"),
]
