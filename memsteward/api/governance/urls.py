"""Staff access to private content, and the safeguards around keys and signing in."""

from django.urls import path

from memsteward.api.governance import grants, mcp, safeguards

urlpatterns = [
    path("access-grants", grants.Grants.as_view(), name="grants"),
    path("access-grants/<uuid:id>", grants.OneGrant.as_view(), name="grant"),
    path("access-grants/<uuid:id>/approve", grants.Approve.as_view(), name="approve_grant"),
    path("access-grants/<uuid:id>/decline", grants.Decline.as_view(), name="decline_grant"),
    path("access-grants/<uuid:id>/end", grants.End.as_view(), name="end_grant"),
    path("agents/<slug:slug>/mcp", mcp.McpAccess.as_view(), name="mcp_access"),
    path("authorisations", mcp.Authorisations.as_view(), name="authorisations"),
    path("authorisations/<uuid:id>", mcp.OneAuthorisation.as_view(), name="authorisation"),
    path("safeguards", safeguards.Safeguards.as_view(), name="safeguards"),
    path("second-approvals", safeguards.SecondApprovals.as_view(), name="second_approvals"),
    path(
        "second-approvals/<uuid:id>/approve", safeguards.GiveApproval.as_view(), name="give_second_approval"
    ),
    path(
        "second-approvals/<uuid:id>/decline",
        safeguards.DeclineApproval.as_view(),
        name="decline_second_approval",
    ),
]
