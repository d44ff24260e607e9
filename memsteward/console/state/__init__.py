"""The Workflows pages: runs, sessions and tool rules."""

from django.urls import path

from memsteward.console.state import runs, sessions, tool_rules

urlpatterns = [
    path("workflows", runs.run_list, name="runs"),
    path("workflows/<uuid:id>", runs.run_page, name="run"),
    path("workflows/<uuid:id>/cancel", runs.cancel, name="cancel_run"),
    path("workflows/<uuid:id>/undone", runs.mark_undone, name="mark_undone"),
    path("workflows/sessions", sessions.session_list, name="sessions"),
    path("workflows/sessions/<uuid:id>", sessions.session_page, name="session"),
    path("workflows/tools", tool_rules.rules, name="tool_rules"),
    path("workflows/tools/new/", tool_rules.save, name="new_tool_rule"),
    path("workflows/tools/<uuid:id>", tool_rules.save, name="edit_tool_rule"),
    path("workflows/tools/remove/<uuid:id>", tool_rules.remove, name="remove_tool_rule"),
]
