from dataclasses import asdict

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import policy, tenants
from governance.db.slugs import MAX_NAME, new_slug
from governance.models import Purpose
from governance.outbound import model_endpoints
from governance.permissions import Permission
from governance.policy import drafting, purposes
from governance.policy.purposes import PurposeSpec
from governance.vocabulary import Basis
from memories.lifecycle import enforcement
from memsteward.console.core.frame import StaffRequest, render_plain_form, staff_page
from memsteward.console.governance.policy_versions import in_words
from memsteward.web.forms import ChangeForm, Form, render_form
from memsteward.web.pages import FORM
from memsteward.web.paging import page_of


class PurposeForm(ChangeForm):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        max_length=MAX_NAME,
        help_text=gettext_lazy("People see this in the portal."),
    )
    basis = forms.ChoiceField(label=gettext_lazy("Legal basis"), choices=Basis)
    retention_days = forms.IntegerField(
        label=gettext_lazy("Days to keep a memory"), min_value=1, max_value=purposes.MAX_RETENTION_DAYS
    )
    notice = forms.CharField(
        widget=forms.Textarea(attrs={"rows": 4}),
        label=gettext_lazy("Notice"),
        required=False,
        help_text=gettext_lazy(
            "What people are told, and agree to. Changing it, the basis or the days makes a new version."
        ),
    )
    remember = forms.CharField(
        widget=forms.Textarea(attrs={"rows": 2}),
        label=gettext_lazy("What to remember from conversations"),
        required=False,
        help_text=gettext_lazy("Such as “sizes, styles and delivery wishes”. It needs a model endpoint."),
    )
    never_remember = forms.CharField(
        widget=forms.Textarea(attrs={"rows": 2}),
        label=gettext_lazy("What never to remember from conversations"),
        required=False,
        help_text=gettext_lazy(
            "One topic to a line, such as “employer”. A model endpoint is told. Sentences that resemble a "
            "line are skipped even without one, but that misses some: try it in the Playground."
        ),
    )
    is_default = forms.BooleanField(
        label=gettext_lazy("Use it when an agent names no purpose"), required=False
    )


class OrganisationForm(ChangeForm):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=MAX_NAME)
    self_approval = forms.BooleanField(
        label=gettext_lazy("Let the only admin approve their own proposals"),
        required=False,
        help_text=gettext_lazy(
            "Each such approval is labelled in the audit trail. It ends when a second admin joins."
        ),
    )


@staff_page(Permission.SETUP_READ)
def overview(request: StaffRequest) -> HttpResponse:
    active = policy.active()
    context = {
        "active": active,
        "rules": in_words(active.rules),
        "page": page_of(drafting.visible_versions(request.actor), request.GET.get("cursor"), 10),
        "purposes": purposes.purposes_of(request.actor),
        "endpoint": model_endpoints.stored(),
    }
    return render(request, "console/governance/policy.html", context)


@staff_page(Permission.SETUP_WRITE, FORM)
def save_purpose(request: StaffRequest, slug: str | None = None) -> HttpResponse:
    existing = purposes.access_purpose(slug) if slug else None
    form = PurposeForm(
        request, initial=asdict(PurposeSpec.of(existing) if existing else PurposeSpec(slug=""))
    )
    impact = None
    if form.is_valid() and not (impact := _unconfirmed_cut(request, existing, form)):
        with form.showing_refusals():
            save = purposes.update_purpose if existing else purposes.create_purpose
            save(
                request.actor,
                PurposeSpec(
                    slug=slug or new_slug(form.cleaned_data["name"], Purpose),
                    translations=existing.translations if existing else {},
                    **form.cleaned_data,
                ),
            )
            is_cut = existing and form.cleaned_data["retention_days"] < existing.retention_days
            messages.success(
                request, _("Saved. It applies to existing memories too.") if is_cut else _("Saved.")
            )
            return redirect("console:policy")
    title = _("Change %s") % existing.name if existing else _("Add a purpose")
    return render_form(
        request,
        "console/governance/purpose.html",
        form,
        title=title,
        verb=_("Save, and shorten them") if impact else _("Save"),
        impact=impact,
        purpose=existing,
        notices=existing and purposes.notices_of(existing),
    )


def _unconfirmed_cut(request: StaffRequest, purpose: Purpose | None, form: Form) -> enforcement.Impact | None:
    """Return what a shorter retention would do, unless the form has shown that for this number of days."""
    days = form.cleaned_data["retention_days"]
    if purpose is None or request.POST.get("shown_for") == str(days):
        return None
    impact = enforcement.preview_retention(request.actor, purpose, days)
    return impact if impact.shortened else None


@staff_page(Permission.SETUP_WRITE, FORM)
def organisation(request: StaffRequest) -> HttpResponse:
    tenant = request.frame.membership.tenant
    form = OrganisationForm(request, initial={"name": tenant.name, "self_approval": tenant.self_approval})
    if form.is_valid():
        with form.showing_refusals():
            tenants.update_tenant(request.actor, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("console:policy")
    return render_plain_form(request, form, _("Your organisation"), _("Save"))
