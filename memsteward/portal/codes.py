"""Asking for a code by email and entering it, at the front door and before a download."""

from allauth.core import ratelimit
from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.errors import Conflict
from governance.models import AddressCheck
from governance.portal import codes
from governance.tenancy import current_tenant_id
from memsteward.web.forms import Form

COOKIE = "memsteward_address"


class CodeForm(Form):
    code = forms.CharField(
        label=gettext_lazy("The code from the email"),
        max_length=20,
        widget=forms.TextInput(
            attrs={"inputmode": "numeric", "autocomplete": "one-time-code", "autofocus": True}
        ),
    )

    def confirms(self, check: AddressCheck) -> bool:
        if self.is_valid() and not codes.confirm(check, self.cleaned_data["code"]):
            is_spent = check.tries >= codes.MAX_TRIES
            spent, wrong = (
                _("That was tried too often. Ask for a new code."),
                _("That is not the code. Try again."),
            )
            self.add_error("code", spent if is_spent else wrong)
        return self.is_bound and not self.errors


def send(request: HttpRequest, address: str) -> str:
    if not ratelimit.consume(request, action="portal_code", key=f"{current_tenant_id()} {address}"):
        raise Conflict(_("Too many codes have been asked for. Try again later."), code="too_many_codes")
    return codes.send(address)


def check_of(request: HttpRequest) -> AddressCheck | None:
    return codes.find(request.COOKIES.get(COOKIE, ""))


def carrying(response: HttpResponseBase, token: str) -> HttpResponseBase:
    response.set_cookie(COOKIE, token, httponly=True, samesite="Lax", secure=settings.SESSION_COOKIE_SECURE)
    return response
