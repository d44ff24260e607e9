from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.web.forms import Form, render_form
from memsteward.web.pages import FORM, POST
from workflows.compliance.stores import asking, settling, sorting
from workflows.models.connections import Errand


class ConfirmationForm(Form):
    findings = forms.CharField(
        label=gettext_lazy("What it holds about the person, if anything"),
        help_text=gettext_lazy("This goes into their package."),
        required=False,
        max_length=asking.MAX_FINDINGS,
        widget=forms.Textarea(attrs={"rows": 6, "dir": "auto"}),
    )
    note = forms.CharField(
        label=gettext_lazy("What was done"),
        help_text=gettext_lazy("It stays in the register after an erasure, so name no one."),
        max_length=asking.MAX_NOTE,
        widget=forms.Textarea(attrs={"rows": 3, "dir": "auto"}),
    )


class DecisionForm(Form):
    decision = forms.ChoiceField(
        label=gettext_lazy("These items"), choices=Errand.Decision.choices, widget=forms.RadioSelect
    )


@staff_page(Permission.REQUESTS_WRITE, FORM)
def decide(request: StaffRequest, id: UUID) -> HttpResponse:
    errand, form = asking.access_errand(request.actor, id), DecisionForm(request)
    if form.is_valid():
        with form.showing_refusals():
            asking.decide(request.actor, id, **form.cleaned_data)
            return redirect("console:request", errand.request_id)
    elif errand.result != Errand.Result.UNDECIDED:
        return redirect("console:request", errand.request_id)
    context = {"ids": settling.ids_for(errand), "holders": asking.holders_in(request.actor, errand)}
    return render_form(
        request,
        "console/exchange/connections/decide.html",
        form,
        errand=errand,
        began=sorting.began_at(errand),
        **context,
    )


@staff_page(Permission.REQUESTS_WRITE, POST)
def retry(request: StaffRequest, id: UUID) -> HttpResponse:
    errand = asking.retry(request.actor, id)
    messages.success(request, _("Trying %s again.") % errand.name)
    return redirect("console:request", errand.request_id)


@staff_page(Permission.REQUESTS_WRITE, FORM)
def confirm(request: StaffRequest, id: UUID) -> HttpResponse:
    errand, form = asking.access_errand(request.actor, id), ConfirmationForm(request)
    if errand.request.is_erasure:
        del form.fields["findings"]
    if form.is_valid():
        with form.showing_refusals():
            asking.confirm(request.actor, id, **form.cleaned_data)
            return redirect("console:request", errand.request_id)
    ids = [] if errand.settled_at else settling.ids_for(errand)
    return render_form(
        request,
        "console/exchange/connections/confirm.html",
        form,
        errand=errand,
        ids=ids,
        began=sorting.began_at(errand),
    )
