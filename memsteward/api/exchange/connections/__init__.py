"""Stores outside Memsteward: setting them up, reading through them, and their part in privacy requests."""

from django.urls import path

from memsteward.api.exchange.connections import requests, scans, setup

urlpatterns = [
    path("connection-kinds", setup.Kinds.as_view(), name="connection_kinds"),
    path("connections", setup.Connections.as_view(), name="connections"),
    path("connections/<uuid:id>", setup.OneConnection.as_view(), name="connection"),
    path("connections/<uuid:id>/test", setup.TryConnection.as_view(), name="try_connection"),
    path("connections/<uuid:id>/secret", setup.RenewSecret.as_view(), name="renew_connection_secret"),
    path("connections/<uuid:id>/scan", scans.Scan.as_view(), name="scan_connection"),
    path("connections/<uuid:id>/import", scans.Import.as_view(), name="import_connection"),
    path("connections/<uuid:id>/passes", scans.Passes.as_view(), name="passes"),
    path("connection-passes/<uuid:id>", scans.OnePass.as_view(), name="pass"),
    path("connection-passes/<uuid:id>/stop", scans.Stop.as_view(), name="stop_pass"),
    path("connection-passes/<uuid:id>/flags", scans.Flags.as_view(), name="flags"),
    path("connection-passes/<uuid:id>/export", scans.ExportFlags.as_view(), name="export_flags"),
    path("privacy-requests/<uuid:id>/errands", requests.Errands.as_view(), name="errands"),
    path("errands/<uuid:id>/retry", requests.Retry.as_view(), name="retry_errand"),
    path("errands/<uuid:id>/decide", requests.Decide.as_view(), name="decide_errand"),
    path("errands/<uuid:id>/confirm", requests.Confirm.as_view(), name="confirm_errand"),
]
