"""Opening a link only shows a form, because mail scanners and chat previews open links too."""

from collections.abc import Callable
from functools import wraps

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods
from django_stubs_ext import StrOrPromise

from governance.db.slugs import MAX_NAME
from governance.errors import NotFound
from governance.models import User
from governance.models.base import found
from governance.permissions import Role
from governance.staff import account_links, invitations
from governance.staff.members import Duties
from memsteward.accounts.again import NEXT_IN_SESSION, is_made_up
from memsteward.accounts.sessions import TENANT_IN_SESSION, Way, WayIn, sign_in
from memsteward.web.forms import Form, render_form


def _link_page(view: Callable[[HttpRequest, str], HttpResponse]) -> Callable[..., HttpResponse]:
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def serve(request: HttpRequest, token: str) -> HttpResponse:
        try:
            return view(request, token)
        except NotFound:
            return render(request, "accounts/spent.html", status=410)

    return serve


class NewPassword(forms.CharField):
    widget = forms.PasswordInput(attrs={"autocomplete": "new-password"})

    def __init__(self, label: StrOrPromise, *, required: bool = True) -> None:
        super().__init__(label=label, required=required, strip=False, max_length=256)
        self.help_text = _("At least 12 characters.")
        self.validators.append(password_validation.validate_password)


class LinkForm(Form):
    password = NewPassword(_("New password"), required=False)


class JoinForm(Form):
    name = forms.CharField(label=_("Your name"), max_length=MAX_NAME)
    password = NewPassword(_("Choose a password"))

    def user(self, email: str) -> User:
        user = User(email=email.lower(), name=self.cleaned_data["name"])
        user.set_password(self.cleaned_data["password"])
        return user


class SetupForm(JoinForm):
    organisation = forms.CharField(label=_("Your organisation’s name"), max_length=MAX_NAME)
    email = forms.EmailField(label=_("Your email address"), max_length=254)
    subject = forms.CharField(
        label=_("Your own id, if agents will work for you (optional)"),
        required=False,
        help_text=_("It stops you from approving what an agent proposes on your behalf."),
    )
    answers_requests = forms.BooleanField(
        label=_("I also answer privacy requests"),
        required=False,
        initial=True,
        help_text=_("That is the compliance role. You cannot give it to yourself later."),
    )

    field_order = ["organisation", "name", "email", "password"]

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"].lower()
        if User.objects.filter(email=email).exists():
            raise forms.ValidationError(_("An account has this address already."))
        return email

    def duties(self) -> Duties:
        roles = [Role.ADMIN, Role.COMPLIANCE] if self.cleaned_data["answers_requests"] else [Role.ADMIN]
        return Duties(roles=roles, subject=self.cleaned_data["subject"])


@_link_page
def sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    link, form = found(account_links.find_sign_in_link(token)), LinkForm(request)
    user = found(link.user)
    if not form.is_valid():
        advise = not user.has_usable_password() and not is_made_up(user)
        return render_form(request, "accounts/link.html", form, account=user, advise_password=advise)
    onward = request.session.get(NEXT_IN_SESSION)  # read first: a new password ends the session
    account_links.redeem_sign_in_link(link, user, form.cleaned_data["password"])
    return sign_in(request, user, WayIn(Way.LINK), onward)


@_link_page
def setup(request: HttpRequest, token: str) -> HttpResponse:
    link, form = found(account_links.find_setup_link(token)), SetupForm(request)
    if form.is_valid():
        admin = form.user(form.cleaned_data["email"])
        with form.showing_refusals():
            account_links.set_up(link, form.cleaned_data["organisation"], admin, form.duties())
            return sign_in(request, admin, WayIn())
    return render_form(request, "accounts/setup.html", form)


@_link_page
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    invited = found(invitations.find_invitation(token))
    account = User.objects.filter(email=invited.email).first()
    if account and not request.user.is_authenticated:
        return redirect_to_login(request.path)
    if account and account != request.user:
        return render(request, "accounts/someone_else.html", {"invitation": invited}, status=403)
    if account and WayIn.of(request).way == Way.PROVIDER:
        return render(request, "accounts/own_way.html", status=403)
    form = Form(request) if account else JoinForm(request)
    if form.is_valid():
        user = form.user(invited.email) if isinstance(form, JoinForm) else found(account)
        with form.showing_refusals():
            invitations.accept_invitation(invited, user)
            response = redirect("console:overview") if account else sign_in(request, user, WayIn())
            request.session[TENANT_IN_SESSION] = str(invited.tenant_id)
            return response
    return render_form(request, "accounts/invitation.html", form, invitation=invited)
