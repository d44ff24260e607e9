from io import BytesIO
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from governance import jobs
from governance.permissions import Permission
from memories.vocabulary import Outcome
from memsteward.console.core.frame import StaffRequest, render_confirmation, render_plain_form, staff_page
from memsteward.console.core.names import Names
from memsteward.console.exchange.imports.forms import MappingForm, PasteForm, UploadForm
from memsteward.web.downloads import csv_download
from memsteward.web.forms import render_form
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of
from workflows.exchange.imports import access, refusals, running, unpacking, uploading
from workflows.exchange.imports.files.mapping import Mapping
from workflows.exchange.imports.files.options import Format, Options
from workflows.exchange.imports.wording import FORMATS
from workflows.models.imports import Import


@staff_page(Permission.JOBS_READ)
def imports(request: StaffRequest) -> HttpResponse:
    page, names = (
        page_of(access.visible_imports(request.actor), request.GET.get("cursor"), 30),
        Names(request.actor),
    )
    rows = [(each, FORMATS[each.format], _uploader(names, each)) for each in page.rows]
    return render(request, "console/exchange/imports/list.html", {"page": page, "rows": rows})


@staff_page(Permission.IMPORTS_WRITE, FORM)
def upload(request: StaffRequest) -> HttpResponse:
    form = UploadForm(request)
    if form.is_valid():
        with form.showing_refusals():
            file = form.cleaned_data["file"].file
            return redirect(
                "console:import", uploading.upload_file(request.actor, file, form.options(), Mapping()).id
            )
    return render_form(request, "console/exchange/imports/upload.html", form)


@staff_page(Permission.IMPORTS_WRITE, FORM)
def paste(request: StaffRequest) -> HttpResponse:
    form = PasteForm(request)
    if form.is_valid():
        with form.showing_refusals():
            file, options = (
                BytesIO(form.cleaned_data["text"].encode()),
                Options(format=Format.LIST, encoding="utf-8"),
            )
            mapping = Mapping(subject=form.cleaned_data["subject"])
            return redirect("console:import", uploading.upload_file(request.actor, file, options, mapping).id)
    return render_plain_form(request, form, _("Paste a list"), _("Preview"))


@staff_page(Permission.JOBS_READ)
def one(request: StaffRequest, id: UUID) -> HttpResponse:
    return _show(request, access.access_import(request.actor, id))


@staff_page(Permission.IMPORTS_WRITE, POST)
def choose(request: StaffRequest, id: UUID) -> HttpResponse:
    shown = access.waiting_import(request.actor, id)
    form = MappingForm(request, uploading.preview(request.actor, shown), shown.format)  # type: ignore[arg-type]
    if form.is_valid():
        with form.showing_refusals():
            shown = uploading.choose(request.actor, id, **form.choices())
            if then := request.POST.get("then"):
                running.start(request.actor, id, dry_run=then != "import")
            return redirect("console:import", id)
    return _show(request, shown, form)


@staff_page(Permission.IMPORTS_WRITE, FORM)
def cancel(request: StaffRequest, id: UUID) -> HttpResponse:
    access.access_import(request.actor, id)
    if request.method == "POST":
        running.cancel(request.actor, id)
        messages.success(request, _("Cancelled. The file has been removed."))
        return redirect("console:import", id)
    consequence = _("The file is removed. What has been imported so far stays.")
    return render_confirmation(request, _("Stop this import?"), consequence, _("Stop, and remove the file"))


@staff_page(Permission.JOBS_READ)
def export(request: StaffRequest, id: UUID) -> HttpResponseBase:
    return csv_download(
        f"refused-{id}", refusals.as_csv(refusals.of(access.access_import(request.actor, id)))
    )


def _show(request: StaffRequest, shown: Import, form: MappingForm | None = None) -> HttpResponse:
    preview, outcomes = uploading.preview(request.actor, shown), shown.outcomes
    context = {
        "import": shown,
        "format": FORMATS[shown.format],
        "uploader": _uploader(Names(request.actor), shown),
        "preview": preview,
        "unused": preview and preview.mapping.unused(preview.columns, shown.format),
        "form": form or (preview and MappingForm(request, preview, shown.format)),
        "waiting": outcomes[Outcome.PENDING_REVIEW] + outcomes[Outcome.PENDING_CONSENT],
        "left_out": outcomes[Outcome.REJECTED] + outcomes[Outcome.OUTDATED],
        "reasons": refusals.commonest(shown, 20),
        "job": jobs.latest_job(
            unpacking.read_upload if shown.is_being_read else running.run_import, shown.id
        ),
        "fault": access.fault_of(request.actor, shown),
        "stalled": (shown.is_working or shown.is_being_read) and jobs.is_stalled(),
    }
    return render(request, "console/exchange/imports/import.html", context, status=400 if form else 200)


def _uploader(names: Names, upload: Import) -> str:
    return names.staff(upload.uploaded_by_id) if upload.uploaded_by_id else _("The command line")
