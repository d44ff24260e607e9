from dataclasses import asdict

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import purposes, tenants
from governance.models import Purpose
from governance.naming import MAX_NAME, slug_from
from governance.permissions import Permission
from governance.purposes import PurposeSpec
from governance.vocabulary import Basis
from memsteward.console.frame import StaffRequest, staff_page
from memsteward.forms import Form, render_form
from memsteward.pages import FORM


class PurposeForm(Form):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        max_length=MAX_NAME,
        help_text=gettext_lazy("People see this in the portal."),
    )
    basis = forms.ChoiceField(label=gettext_lazy("Legal basis"), choices=Basis)
    retention_days = forms.IntegerField(
        label=gettext_lazy("Days to keep a memory"), min_value=1, max_value=purposes.MAX_RETENTION_DAYS
    )
    is_default = forms.BooleanField(
        label=gettext_lazy("Use it when an agent names no purpose"), required=False
    )


class OrganisationForm(Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=MAX_NAME)
    self_approval = forms.BooleanField(
        label=gettext_lazy("Let the only admin approve their own proposals"),
        required=False,
        help_text=gettext_lazy(
            "Each such approval is labelled in the audit trail. It ends when a second admin joins."
        ),
    )


@staff_page(Permission.SETUP_READ)
def policy(request: StaffRequest) -> HttpResponse:
    return render(request, "console/policy.html", {"purposes": Purpose.objects.all()})


@staff_page(Permission.SETUP_WRITE, FORM)
def save_purpose(request: StaffRequest, slug: str | None = None) -> HttpResponse:
    existing = purposes.access_purpose(slug) if slug else None
    form = PurposeForm(
        request, initial=asdict(PurposeSpec.of(existing) if existing else PurposeSpec(slug=""))
    )
    if form.is_valid():
        with form.showing_refusals():
            save = purposes.update_purpose if existing else purposes.create_purpose
            save(
                request.actor,
                PurposeSpec(slug=slug or slug_from(form.cleaned_data["name"]), **form.cleaned_data),
            )
            messages.success(request, _("Saved."))
            return redirect("console:policy")
    title = _("Change %s") % existing.name if existing else _("Add a purpose")
    return render_form(request, "console/form.html", form, title=title, verb=_("Save"))


@staff_page(Permission.SETUP_WRITE, FORM)
def organisation(request: StaffRequest) -> HttpResponse:
    tenant = request.frame.post.tenant
    form = OrganisationForm(request, initial={"name": tenant.name, "self_approval": tenant.self_approval})
    if form.is_valid():
        with form.showing_refusals():
            tenants.update_tenant(request.actor, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("console:policy")
    return render_form(request, "console/form.html", form, title=_("Your organisation"), verb=_("Save"))
