"""The page that asks for proof again, by the strongest means that the account has."""

from allauth.account.forms import ReauthenticateForm as PasswordForm
from allauth.mfa.base.forms import ReauthenticateForm as CodeForm
from allauth.mfa.utils import is_mfa_enabled
from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from governance.auth.authentication import memberships_of
from governance.models import User
from memsteward.accounts.freshness import note_proof
from memsteward.accounts.sessions import WayIn, user_of
from memsteward.web.forms import Form, render_form
from memsteward.web.links import next_url
from memsteward.web.pages import FORM

NEXT_IN_SESSION = "after_link"


@login_required
@require_http_methods(FORM)
def sign_in_again(request: HttpRequest) -> HttpResponse:
    user, provider = user_of(request), WayIn.of(request).provider
    onward = next_url(request, reverse("console:overview"))
    form = _form(request, user, by_provider=provider is not None)
    if form is None:
        request.session[NEXT_IN_SESSION] = onward
        return render(request, "accounts/again.html", {"provider": provider, "onward": onward})
    if form.is_valid():
        note_proof(request)
        return redirect(onward)
    return render_form(request, "accounts/again.html", form)


def _form(request: HttpRequest, user: User, *, by_provider: bool) -> forms.Form | None:
    """Return None where the proof has to come from elsewhere: the provider, or a new link."""
    bound = {"data": request.POST if request.method == "POST" else None, "label_suffix": "", "user": user}
    form: forms.Form | None = None
    if is_mfa_enabled(user):
        form = CodeForm(**bound)
    elif user.has_usable_password() and not by_provider:
        form = PasswordForm(**bound)
    elif not by_provider and is_made_up(user):
        form = Form(request)
    return form


def is_made_up(user: User) -> bool:
    memberships = memberships_of(user.id)
    return bool(memberships) and all(membership.tenant.is_demo for membership in memberships)
