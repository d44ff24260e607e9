"""Stores outside Memsteward: setting them up, reading through them, and their part in privacy requests."""

from django.urls import path

from memsteward.api.connections import errands, passes, setup

urlpatterns = [
    path("connection-kinds", setup.Kinds.as_view(), name="connection_kinds"),
    path("connections", setup.Connections.as_view(), name="connections"),
    path("connections/<uuid:id>", setup.OneConnection.as_view(), name="connection"),
    path("connections/<uuid:id>/test", setup.TryConnection.as_view(), name="try_connection"),
    path("connections/<uuid:id>/secret", setup.RenewSecret.as_view(), name="renew_connection_secret"),
    path("connections/<uuid:id>/scan", passes.Scan.as_view(), name="scan_connection"),
    path("connections/<uuid:id>/import", passes.Import.as_view(), name="import_connection"),
    path("connections/<uuid:id>/passes", passes.Passes.as_view(), name="passes"),
    path("connection-passes/<uuid:id>", passes.OnePass.as_view(), name="pass"),
    path("connection-passes/<uuid:id>/stop", passes.Stop.as_view(), name="stop_pass"),
    path("connection-passes/<uuid:id>/flags", passes.Flags.as_view(), name="flags"),
    path("connection-passes/<uuid:id>/export", passes.ExportFlags.as_view(), name="export_flags"),
    path("privacy-requests/<uuid:id>/errands", errands.Errands.as_view(), name="errands"),
    path("errands/<uuid:id>/retry", errands.Retry.as_view(), name="retry_errand"),
    path("errands/<uuid:id>/decide", errands.Decide.as_view(), name="decide_errand"),
    path("errands/<uuid:id>/confirm", errands.Confirm.as_view(), name="confirm_errand"),
]
