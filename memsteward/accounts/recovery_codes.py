from functools import wraps

from allauth.mfa.recovery_codes.views import ViewRecoveryCodesView
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse

from memsteward.accounts.freshness import View
from memsteward.web import submissions


def showing_codes(view: View) -> View:
    """Answer the POST itself with the codes. After a redirect, a double tap uses up their one showing."""

    @wraps(view)
    def page(request: HttpRequest) -> HttpResponseBase:
        response = view(request)
        if request.method != "POST" or response.get("Location") != reverse("mfa_view_recovery_codes"):
            return response
        submissions.note_effect(request)
        codes = ViewRecoveryCodesView()
        codes.setup(request)
        shown: HttpResponseBase = codes.get(request)
        return shown

    return page
