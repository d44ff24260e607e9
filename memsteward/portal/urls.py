from django.urls import include, path

from memsteward.portal import choices, conflicts, decisions, entry, listing, memories, uses

app_name = "portal"

urlpatterns = [
    path("", listing.memories, name="memories"),
    path("link/<slug:token>", entry.open_link, name="link"),
    path("leave", entry.leave, name="leave"),
    path("memories/<uuid:id>", memories.memory, name="memory"),
    path("memories/<uuid:id>/correct", memories.correct, name="correct"),
    path("memories/<uuid:id>/<int:number>/undo", memories.undo_correction, name="undo_correction"),
    path("memories/several", listing.several, name="several"),
    path("memories/<uuid:id>/pause", memories.set_paused, {"paused": True}, name="pause"),
    path("memories/<uuid:id>/resume", memories.set_paused, {"paused": False}, name="resume"),
    path("memories/<uuid:id>/forget", memories.forget, name="forget"),
    path("memories/<uuid:id>/<int:number>/accept", decisions.answer, {"accepted": True}, name="accept"),
    path("memories/<uuid:id>/<int:number>/decline", decisions.answer, {"accepted": False}, name="decline"),
    path("memories/<uuid:id>/<int:number>/confirm", decisions.confirm, name="confirm"),
    path("memories/<uuid:id>/share", decisions.share, name="share"),
    path("memories/<uuid:id>/unshare", decisions.unshare, name="unshare"),
    path("", include("memsteward.portal.erasure")),
    path("", include("memsteward.portal.following")),
    path("", include("memsteward.portal.imports")),
    path("choices", choices.choices, name="choices"),
    path("choices/learning", choices.set_pause, {"what": "learning"}, name="pause_learning"),
    path("choices/recall", choices.set_pause, {"what": "recall"}, name="pause_recall"),
    path("choices/purposes/<slug:slug>", choices.choose, name="choose"),
    path("choices/purposes/<slug:slug>/withdraw", choices.withdraw, name="withdraw"),
    path("choices/apps/<uuid:id>/disconnect", choices.disconnect, name="disconnect"),
    path("choices/receipts/<uuid:id>", choices.receipt, name="receipt"),
    path("memories/<uuid:id>/standing", decisions.set_standing, name="standing"),
    path("memories/conflicts/<uuid:id>", conflicts.conflict, name="conflict"),
    path("memories/conflicts/<uuid:id>/undo", conflicts.undo, name="undo"),
    path("memories/updates/<uuid:id>/undo", conflicts.undo_update, name="undo_update"),
    path("choices/blocks/<uuid:id>/remove", choices.unblock, name="unblock"),
    path("", include("memsteward.portal.privacy")),
    path("", include("memsteward.portal.sessions")),
    path("looks/then", uses.knowledge, name="knowledge"),
    path("looks", uses.looks, name="looks"),
    path("looks/<uuid:id>", uses.trace, name="trace"),
]
