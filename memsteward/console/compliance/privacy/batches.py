from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.web import uploads
from memsteward.web.forms import Form, render_form
from memsteward.web.pages import FORM
from workflows.compliance.privacy import batches
from workflows.exchange.imports.files.dates import Order


class BatchForm(Form):
    file = uploads.FileField(label=_("File"))
    date_order = forms.ChoiceField(
        label=_("Dates such as 03/04/2027"),
        required=False,
        choices=[
            ("", _("Recognise it")),
            (Order.DAY_FIRST, _("Day first")),
            (Order.MONTH_FIRST, _("Month first")),
        ],
    )
    subject_column = forms.CharField(
        label=_("Column with the person’s id (optional)"), required=False, max_length=200
    )
    encoding = forms.CharField(
        label=_("Encoding (optional)"),
        required=False,
        max_length=40,
        help_text=_("Such as cp1250 or shift_jis."),
    )


@staff_page(Permission.REQUESTS_WRITE, FORM)
def enter(request: StaffRequest) -> HttpResponse:
    form, batch = BatchForm(request, files=request.FILES if request.method == "POST" else None), None
    if form.is_valid():
        with form.showing_refusals():
            file = form.cleaned_data.pop("file").file
            batch = batches.enter(request.actor, file, **form.cleaned_data, dry_run="check" in request.POST)
    return render_form(
        request, "console/compliance/privacy/batch.html", form, batch=batch, most=batches.MAX_ROWS
    )
