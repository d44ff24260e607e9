from django.urls import path

from memsteward.api.state import sessions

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
]
