"""Stores outside Memsteward: setting them up, reading through them, and their part in privacy requests."""

from django.urls import path

from memsteward.console.connections import errands, passes, setup

urlpatterns = [
    path("connections", setup.connections, name="connections"),
    path("connections/new", setup.kinds, name="connection_kinds"),
    path("connections/new/<slug:kind>", setup.new, name="new_connection"),
    path("connections/<uuid:id>", setup.connection, name="connection"),
    path("connections/<uuid:id>/edit", setup.edit, name="edit_connection"),
    path("connections/<uuid:id>/test", setup.try_it, name="try_connection"),
    path("connections/<uuid:id>/secret", setup.renew_secret, name="renew_connection_secret"),
    path("connections/<uuid:id>/remove", setup.remove, name="remove_connection"),
    path("connections/<uuid:id>/scan", passes.scan, name="scan_connection"),
    path("connections/<uuid:id>/import", passes.take_in, name="import_connection"),
    path("connections/passes/<uuid:id>", passes.report, name="pass"),
    path("connections/passes/<uuid:id>/stop", passes.stop, name="stop_pass"),
    path("connections/passes/<uuid:id>/export", passes.export, name="export_flags"),
    path("requests/errands/<uuid:id>/retry", errands.retry, name="retry_errand"),
    path("requests/errands/<uuid:id>/decide", errands.decide, name="decide_errand"),
    path("requests/errands/<uuid:id>/confirm", errands.confirm, name="confirm_errand"),
]
