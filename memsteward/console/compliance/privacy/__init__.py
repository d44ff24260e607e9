from django.urls import path

from memsteward.console.compliance.privacy import (
    batches,
    candidates,
    contents,
    queue,
    settings,
    single,
    steps,
)

_ONE = "requests/<uuid:id>"

urlpatterns = [
    path("requests", queue.requests, name="requests"),
    path("requests/new", queue.new, name="new_request"),
    path("requests/import", batches.enter, name="enter_requests"),
    path("requests/export", queue.export, name="export_register"),
    path("requests/settings", settings.desk_settings, name="desk_settings"),
    path(_ONE, single.one_request, name="request"),
    path(f"{_ONE}/candidates/dismiss", candidates.dismiss_rest, name="dismiss_candidates"),
    path(f"{_ONE}/candidates/<uuid:candidate>/pick", candidates.pick, name="pick_candidate"),
    path(f"{_ONE}/candidates/<uuid:candidate>/dismiss", candidates.dismiss, name="dismiss_candidate"),
    path(f"{_ONE}/release", contents.release, name="request_release"),
    path(f"{_ONE}/package", contents.package, name="request_package"),
    path(f"{_ONE}/mentions", contents.mentions_found, name="mentions"),
    path(f"{_ONE}/mentions/leave-out", contents.leave_out_rest, name="leave_out_mentions"),
    path(f"{_ONE}/mentions/<uuid:mention>", contents.decide_mention, name="decide_mention"),
    path(f"{_ONE}/memories", contents.memories, name="request_memories"),
    path(f"{_ONE}/memories/<uuid:memory>/correct", contents.correct, name="request_correct"),
    path(f"{_ONE}/memories/<uuid:memory>/delete", contents.remove, name="request_remove"),
    *(path(f"{_ONE}/{name}", steps.take, {"name": name}, name=f"request_{name}") for name in steps.STEPS),
]
