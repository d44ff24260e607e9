"""How the portal looks and is reached, and what it says of each purpose in other languages."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from csp.decorators import csp_update
from django import forms
from django.conf import settings as site
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.db.slugs import MAX_NAME
from governance.errors import Invalid
from governance.languages import Language
from governance.models import PortalSettings, Tenant
from governance.permissions import Permission
from governance.policy import purposes
from governance.policy.purposes import PurposeSpec
from governance.portal import settings
from memsteward.config import providers
from memsteward.console.compliance.privacy.fields import Lines
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.web import links
from memsteward.web.forms import ChangeForm, render_form
from memsteward.web.pages import FORM

_TEXTS = "accent", "imprint_url", "privacy_url", "home_url"
_LISTS = "return_origins", "frame_origins"


class PortalForm(ChangeForm):
    logo = forms.FileField(
        label=gettext_lazy("Logo"),
        required=False,
        help_text=gettext_lazy("PNG, JPEG, WebP or SVG, of up to 200 KB."),
    )
    remove_logo = forms.BooleanField(label=gettext_lazy("Remove the logo"), required=False)
    accent = forms.CharField(
        label=gettext_lazy("Accent colour"),
        required=False,
        help_text=gettext_lazy("Such as #0e6b62. It is shaded as far as text needs to stay readable."),
    )
    imprint_url = forms.CharField(label=gettext_lazy("Address of your imprint"), required=False)
    privacy_url = forms.CharField(label=gettext_lazy("Address of your privacy notice"), required=False)
    home_url = forms.CharField(
        label=gettext_lazy("The way back"),
        required=False,
        help_text=gettext_lazy("For a visit that names none."),
    )
    return_origins = Lines(
        label=gettext_lazy("Origins that a link may lead back to"),
        required=False,
        help_text=gettext_lazy("One to a line, such as https://app.example.com"),
    )
    frame_origins = Lines(label=gettext_lazy("Origins that may show the portal in a frame"), required=False)
    public_entry = forms.BooleanField(
        label=gettext_lazy("Open the front door"),
        required=False,
        help_text=gettext_lazy(
            "Whoever shows an email address to be theirs reaches the person who has it as an id."
        ),
    )

    def changes(self) -> dict[str, Any]:
        data = self.cleaned_data
        changes = {name: data[name] for name in (*_TEXTS, *_LISTS, "public_entry") if name in data}
        if data.get("logo"):
            return changes | {"logo": settings.logo_from(data["logo"].read(settings.MAX_LOGO + 1))}
        return changes | ({"logo": ""} if data.get("remove_logo") else {})


@dataclass(frozen=True)
class Preview:
    tenant: Tenant
    settings: PortalSettings

    @property
    def logo_url(self) -> str:
        return self.settings.logo


@csp_update({"img-src": ["'self'", "data:"]})
@staff_page(Permission.SETUP_WRITE, FORM)
def settings_page(request: StaffRequest) -> HttpResponse:
    stored, tenant = settings.current(), request.frame.membership.tenant
    initial = {name: getattr(stored, name) for name in (*_TEXTS, "public_entry")}
    initial |= {name: "\n".join(getattr(stored, name)) for name in _LISTS}
    form = PortalForm(request, files=request.FILES or None, initial=initial)
    if "HX-Request" in request.headers:
        return render(
            request,
            "console/governance/_portal_preview.html",
            {"theme": Preview(tenant, _tried(stored, form))},
        )
    if form.is_valid():
        with form.showing_refusals():
            settings.change(request.actor, **form.changes())
            messages.success(request, _("Saved."))
            return redirect("console:portal")
    context = {
        "theme": Preview(tenant, stored),
        "door": links.absolute("privacy:door", tenant.slug),
        "has_a_way_in": site.EMAIL_HOST or providers.people_id(tenant.slug) in providers.for_people(),
    }
    return render_form(request, "console/governance/portal.html", form, **context)


def _tried(stored: PortalSettings, form: PortalForm) -> PortalSettings:
    """Return the settings with whatever can be read so far, unsaved."""
    if form.is_bound:
        form.full_clean()
        with suppress(Invalid):
            for name, value in form.changes().items():
                with suppress(Invalid):
                    setattr(stored, name, settings.cleaned(name, value))
    return stored


@staff_page(Permission.SETUP_WRITE, FORM)
def translate_purpose(request: StaffRequest, slug: str) -> HttpResponse:
    purpose, others = purposes.access_purpose(slug), [each for each in Language if each != Language.ENGLISH]
    fields: dict[str, forms.Field] = {}
    for each in others:
        fields[f"name_{each}"] = forms.CharField(
            label=_("%s: name") % each.label, required=False, max_length=MAX_NAME
        )
        fields[f"notice_{each}"] = forms.CharField(
            label=_("%s: notice") % each.label,
            required=False,
            widget=forms.Textarea({"rows": 2, "lang": each.value}),
        )
    parts = "name", "notice"
    initial = {
        f"{part}_{each}": purpose.translations.get(each, {}).get(part, "")
        for each in others
        for part in parts
    }
    form = type("TranslationsForm", (ChangeForm,), fields)(request, initial=initial)
    if form.is_valid():
        given = {each.value: {part: form.cleaned_data[f"{part}_{each}"] for part in parts} for each in others}
        with form.showing_refusals():
            purposes.update_purpose(request.actor, replace(PurposeSpec.of(purpose), translations=given))
            messages.success(request, _("Saved."))
            return redirect("console:policy")
    lead = (
        _("Where a language is left empty, people read “%s”. Changing a notice makes a new version.")
        % purpose.notice
    )
    title = _("%s in other languages") % purpose.name
    return render_form(request, "console/form.html", form, title=title, lead=lead, verb=_("Save"))
