from django.urls import path

from memsteward.console.exchange.imports import pages

urlpatterns = [
    path("imports", pages.imports, name="imports"),
    path("imports/upload", pages.upload, name="upload_import"),
    path("imports/paste", pages.paste, name="paste_import"),
    path("imports/<uuid:id>", pages.one, name="import"),
    path("imports/<uuid:id>/choose", pages.choose, name="choose_import"),
    path("imports/<uuid:id>/cancel", pages.cancel, name="cancel_import"),
    path("imports/<uuid:id>/refusals.csv", pages.export, name="export_import_refusals"),
]
