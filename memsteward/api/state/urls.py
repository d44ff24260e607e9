from django.urls import path

from memsteward.api.state import approvals, context, runs, sessions, tools

urlpatterns = [
    path("sessions", sessions.Sessions.as_view(), name="sessions"),
    path("sessions/<uuid:id>", sessions.OneSession.as_view(), name="session"),
    path("sessions/<uuid:id>/end", sessions.EndSession.as_view(), name="end_session"),
    path("sessions/<uuid:id>/history", sessions.SessionHistory.as_view(), name="session_history"),
    path("sessions/<uuid:id>/turns", sessions.Turns.as_view(), name="turns"),
    path("sessions/<uuid:id>/turns/batch", sessions.TurnBatch.as_view(), name="turn_batch"),
    path("sessions/<uuid:id>/turns/pop", sessions.PopTurn.as_view(), name="pop_turn"),
    path("sessions/<uuid:id>/turns/<int:position>", sessions.OneTurn.as_view(), name="turn"),
    path("sessions/<uuid:id>/values", sessions.Values.as_view(), name="session_values"),
    path("context", context.Context.as_view(), name="context"),
    path("runs", runs.Runs.as_view(), name="runs"),
    path("runs/<uuid:id>", runs.OneRun.as_view(), name="run"),
    path("runs/<uuid:id>/steps", runs.Steps.as_view(), name="run_steps"),
    path("runs/<uuid:id>/cancel", runs.CancelRun.as_view(), name="cancel_run"),
    path("runs/<uuid:id>/compensations", runs.Compensations.as_view(), name="compensations"),
    path("runs/<uuid:id>/approvals", approvals.Approvals.as_view(), name="approvals"),
    path("approvals/<uuid:id>", approvals.OneApproval.as_view(), name="approval"),
    path("approvals/<uuid:id>/withdraw", approvals.WithdrawApproval.as_view(), name="withdraw_approval"),
    path("tool-checks", tools.ToolChecks.as_view(), name="tool_checks"),
    path("tool-calls", tools.ToolCalls.as_view(), name="tool_calls"),
    path("tool-calls/<uuid:id>", tools.OneToolCall.as_view(), name="tool_call"),
    path("tool-calls/<uuid:id>/result", tools.ToolResult.as_view(), name="tool_result"),
    path("tool-rules", tools.ToolRules.as_view(), name="tool_rules"),
    path("tool-rules/<uuid:id>", tools.OneToolRule.as_view(), name="tool_rule"),
]
