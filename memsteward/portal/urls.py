from django.urls import path

from memsteward.portal import entry, memories, uses

app_name = "portal"

urlpatterns = [
    path("", memories.memories, name="memories"),
    path("link/<slug:token>", entry.open_link, name="link"),
    path("leave", entry.leave, name="leave"),
    path("memories/<uuid:id>", memories.memory, name="memory"),
    path("memories/<uuid:id>/correct", memories.correct, name="correct"),
    path("memories/<uuid:id>/pause", memories.set_paused, {"paused": True}, name="pause"),
    path("memories/<uuid:id>/resume", memories.set_paused, {"paused": False}, name="resume"),
    path("memories/<uuid:id>/forget", memories.forget, name="forget"),
    path("looks", uses.looks, name="looks"),
    path("looks/<uuid:id>", uses.trace, name="trace"),
]
