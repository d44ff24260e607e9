"""The way in for someone without a link. Until an address is confirmed, no page depends on whose it is."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import wraps
from typing import Any

from django import forms
from django.conf import settings as site
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path, re_path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods

from governance import tenants
from governance.actors import SystemActor
from governance.auth import portal_links
from governance.errors import Conflict, Forbidden, Invalid
from governance.models import Tenant
from governance.models.base import found
from governance.people import groups
from governance.people.subjects import find_subject
from governance.portal import codes as checks
from governance.tenancy import in_tenant
from memsteward.config import providers
from memsteward.portal import branding, codes, entry, onward
from memsteward.portal.setting import dress
from memsteward.web.forms import Form, render_form
from memsteward.web.pages import FORM
from workflows.compliance.erasure import links
from workflows.compliance.privacy import following
from workflows.compliance.requests import settings
from workflows.compliance.requests.wording import MAX_WORDS
from workflows.models.privacy import PrivacyRequest

app_name = "privacy"

Type = PrivacyRequest.Type


class AddressForm(Form):
    email = forms.CharField(
        label=gettext_lazy("Your email address"), widget=forms.EmailInput(attrs={"autocomplete": "email"})
    )


class StrangersRequestForm(Form):
    type = forms.ChoiceField(
        label=gettext_lazy("What would you like?"),
        widget=forms.RadioSelect,
        choices=[
            (Type.ACCESS, gettext_lazy("A copy of my data")),
            (Type.ERASURE, gettext_lazy("To have my data erased")),
            (Type.CORRECTION, gettext_lazy("To have something corrected")),
            (Type.RESTRICTION, gettext_lazy("To have the use of my data restricted")),
            (Type.OBJECTION, gettext_lazy("To object to how my data is used")),
            (Type.PORTABILITY, gettext_lazy("To take my data to another service")),
        ],
    )
    details = forms.CharField(
        label=gettext_lazy("Anything that we should know (optional)"),
        help_text=gettext_lazy("Such as a customer number, or another address that we may know you by."),
        required=False,
        max_length=MAX_WORDS,
        widget=forms.Textarea(attrs={"rows": 4, "dir": "auto"}),
    )


def _door(view: Callable[[HttpRequest, Tenant], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @require_http_methods(FORM)
    @wraps(view)
    def page(request: HttpRequest, slug: str) -> HttpResponseBase:
        tenant = tenants.with_slug(slug)
        if tenant is None or not dress(request, tenant).settings.public_entry:
            vars(request).pop("look", None)
            raise Http404
        with in_tenant(tenant.id):
            return view(request, tenant)

    return page


@_door
def door(request: HttpRequest, tenant: Tenant) -> HttpResponseBase:
    form = AddressForm(request)
    if site.EMAIL_HOST and form.is_valid():
        with form.showing_refusals():
            token = codes.send(request, checks.clean_address("email", form.cleaned_data["email"]))
            return codes.carrying(redirect("privacy:code", tenant.slug), token)
    context = {
        "can_mail": bool(site.EMAIL_HOST),
        "provider": providers.for_people().get(providers.people_id(tenant.slug)),
        "is_connecting": bool(onward.path_of(request, tenant)),
        "contact": settings.current().contact,
    }
    return render_form(request, "portal/door/door.html", form, **context)


@_door
def code(request: HttpRequest, tenant: Tenant) -> HttpResponseBase:
    form, check = codes.CodeForm(request), codes.check_of(request)
    if check is None:
        return _start_again(request, tenant)
    if check.confirmed or form.confirms(check):
        return redirect("privacy:enter", tenant.slug)
    return render_form(
        request, "portal/door/code.html", form, address=check.address, again=request.path.rpartition("/")[0]
    )


@_door
def enter(request: HttpRequest, tenant: Tenant) -> HttpResponseBase:
    """Open the portal of whoever has the confirmed address as an id, or else take a request."""
    check, system = codes.check_of(request), SystemActor(tenant_id=tenant.id)
    if check is None or not check.confirmed:
        return _start_again(request, tenant)
    if request.method != "POST" and (going_to := onward.path_of(request, tenant)):
        return redirect(going_to)
    if request.method != "POST" and find_subject(system, check.address):
        issued = portal_links.create_portal_link(system, check.address, address=check.address)
        checks.end(check)
        visit = found(portal_links.redeem(found(portal_links.find_link(issued.token))))
        return entry.visiting(redirect("portal:memories"), visit)
    form = StrangersRequestForm(request)
    if form.is_valid():
        with form.showing_refusals():
            filed = following.file_as_stranger(check, form.cleaned_data["type"], form.cleaned_data["details"])
            return redirect(links.letter_path(filed))
    return render_form(request, "portal/door/request.html", form, address=check.address)


def arrive(
    request: HttpRequest, tenant: Tenant, verified_address: str | None, claims: Mapping[str, Any]
) -> HttpResponseBase:
    """Go on from the people's identity provider."""
    with suppress(Invalid, Conflict), in_tenant(tenant.id):
        address = checks.clean_address("email", verified_address or "")
        provider = providers.for_people()[providers.people_id(tenant.slug)]
        try:
            team_ids = groups.teams_following(provider.groups_in(claims))
        except Forbidden:  # the provider has not said what their groups are
            team_ids = None
        if team_ids is not None:
            groups.follow(SystemActor(tenant_id=tenant.id), address, team_ids)
        token = checks.vouched_for(address, team_ids)
        return codes.carrying(redirect("privacy:enter", tenant.slug), token)
    return turn_back(tenant.slug)


def turn_back(slug: str) -> HttpResponse:
    return redirect(f"{reverse('privacy:door', args=[slug])}?failed")


def _start_again(request: HttpRequest, tenant: Tenant) -> HttpResponseBase:
    messages.warning(request, _("That took too long, or was used already. Start again."))
    return redirect("privacy:door", tenant.slug)


urlpatterns = [
    re_path(r"^accent/(?P<colour>[0-9a-f]{6})\.css$", branding.accent, name="accent"),
    re_path(r"^(?P<slug>[-\w]+)/?$", door, name="door"),
    path("<slug:slug>/code", code, name="code"),
    path("<slug:slug>/enter", enter, name="enter"),
    path("<slug:slug>/logo", branding.logo, name="logo"),
]
