from django.urls import path

from memsteward.api.compliance.privacy import batches, contents, requests, settings, steps

_ONE = "privacy-requests/<uuid:id>"

urlpatterns = [
    path("privacy-requests", requests.Requests.as_view(), name="requests"),
    path("privacy-requests/export", requests.ExportRegister.as_view(), name="export_register"),
    path("privacy-requests/import", batches.EnterRequests.as_view(), name="enter_requests"),
    path("privacy-requests/settings", settings.Settings.as_view(), name="desk_settings"),
    path(_ONE, requests.OneRequest.as_view(), name="request"),
    *(
        path(f"{_ONE}/{route}", view.as_view(), name=f"request_{route.replace('-', '_')}")
        for route, view in steps.ROUTES.items()
    ),
    path(f"{_ONE}/candidates/<uuid:candidate>", requests.OneCandidate.as_view(), name="decide_candidate"),
    path(f"{_ONE}/package", contents.Package.as_view(), name="request_package"),
    path(f"{_ONE}/mentions", contents.Mentions.as_view(), name="mentions"),
    path(f"{_ONE}/mentions/leave-out", contents.LeaveOutRest.as_view(), name="leave_out_mentions"),
    path(f"{_ONE}/mentions/<uuid:mention>", contents.OneMention.as_view(), name="decide_mention"),
    path(f"{_ONE}/memories", contents.Correctable.as_view(), name="request_memories"),
    path(f"{_ONE}/memories/<uuid:memory>", contents.Correction.as_view(), name="request_memory"),
]
