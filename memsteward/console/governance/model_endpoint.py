from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.errors import Conflict
from governance.outbound import model_endpoints
from governance.permissions import Permission
from memsteward.accounts.freshness import signed_in_recently
from memsteward.console.core.frame import StaffRequest, render_plain_form, staff_page
from memsteward.web.forms import ChangeForm
from memsteward.web.pages import FORM, POST


class EndpointForm(ChangeForm):
    url = forms.CharField(
        label=gettext_lazy("Address"),
        max_length=500,
        help_text=gettext_lazy(
            "The base of an OpenAI-compatible API. Conversations are sent there, without secrets."
        ),
        widget=forms.URLInput(attrs={"placeholder": "https://example.com/v1"}),
    )
    model = forms.CharField(label=gettext_lazy("Model"), max_length=128)
    api_key = forms.CharField(
        label=gettext_lazy("API key"),
        required=False,
        max_length=4000,
        widget=forms.PasswordInput(attrs={"autocomplete": "off"}),
        help_text=gettext_lazy(
            "Stored encrypted. Leave it empty to keep the present one, unless the address changes."
        ),
    )
    checks_conflicts = forms.BooleanField(
        label=gettext_lazy("Also ask it whether memories conflict"),
        required=False,
        help_text=gettext_lazy(
            "It is then sent pairs of similar memories, private ones too, but no sensitive ones."
        ),
    )


@staff_page(Permission.SETUP_WRITE, FORM)
@signed_in_recently
def edit(request: StaffRequest) -> HttpResponse:
    endpoint = model_endpoints.stored()
    form = EndpointForm(
        request,
        initial={"url": endpoint.url, "model": endpoint.model, "checks_conflicts": endpoint.checks_conflicts}
        if endpoint
        else {},
    )
    if form.is_valid():
        with form.showing_refusals():
            if model_endpoints.set_endpoint(request.actor, **form.cleaned_data).awaits_approval:
                messages.warning(request, _("Saved. Nothing is sent to it until a second person approves."))
            else:
                messages.success(request, _("Saved. Use Test to check that it answers."))
            return redirect("console:policy")
    return render_plain_form(request, form, _("Model endpoint"), _("Save"))


@staff_page(Permission.SETUP_WRITE, POST)
def try_it(request: StaffRequest) -> HttpResponse:
    try:
        model_endpoints.try_endpoint(request.actor)
        messages.success(request, _("The model answered."))
    except Conflict as conflict:
        messages.error(request, _("The test failed. %s") % conflict.message)
    return redirect("console:policy")


@staff_page(Permission.SETUP_WRITE, POST)
def remove(request: StaffRequest) -> HttpResponse:
    model_endpoints.remove_endpoint(request.actor)
    messages.success(request, _("Removed. Nothing more is sent to that model."))
    return redirect("console:policy")
