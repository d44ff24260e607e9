"""Stores outside Memsteward: their set-up, scans and imports, and their part in privacy requests."""

from django.urls import path

from memsteward.console.exchange.connections import requests, scans, setup

urlpatterns = [
    path("connections", setup.connections, name="connections"),
    path("connections/new", setup.kinds, name="connection_kinds"),
    path("connections/new/<slug:kind>", setup.new, name="new_connection"),
    path("connections/<uuid:id>", setup.connection, name="connection"),
    path("connections/<uuid:id>/edit", setup.edit, name="edit_connection"),
    path("connections/<uuid:id>/test", setup.try_it, name="try_connection"),
    path("connections/<uuid:id>/secret", setup.renew_secret, name="renew_connection_secret"),
    path("connections/<uuid:id>/remove", setup.remove, name="remove_connection"),
    path("connections/<uuid:id>/scan", scans.scan, name="scan_connection"),
    path("connections/<uuid:id>/import", scans.take_in, name="import_connection"),
    path("connections/passes/<uuid:id>", scans.report, name="pass"),
    path("connections/passes/<uuid:id>/stop", scans.stop, name="stop_pass"),
    path("connections/passes/<uuid:id>/export", scans.export, name="export_flags"),
    path("requests/errands/<uuid:id>/retry", requests.retry, name="retry_errand"),
    path("requests/errands/<uuid:id>/decide", requests.decide, name="decide_errand"),
    path("requests/errands/<uuid:id>/confirm", requests.confirm, name="confirm_errand"),
]
