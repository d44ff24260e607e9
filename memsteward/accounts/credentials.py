"""Guards the pages that change how an account signs in, which holds for every tenant that it serves."""

from collections.abc import Callable
from functools import wraps

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from governance.auth.authentication import memberships_of
from memsteward.accounts.freshness import View, signed_in_recently
from memsteward.accounts.sessions import Way, WayIn, user_of


def may_set_password(request: HttpRequest) -> bool:
    """A password would open the memberships that the account gets later, so no provider's word is enough."""
    return WayIn.of(request).way != Way.PROVIDER


def may_set_second_factor(request: HttpRequest) -> bool:
    user = user_of(request)
    return may_set_password(request) or (not user.has_usable_password() and len(memberships_of(user.id)) == 1)


def guarded(view: View, allowed: Callable[[HttpRequest], bool]) -> View:
    @login_required
    @wraps(view)
    def page(request: HttpRequest) -> HttpResponseBase:
        if not allowed(request):
            return render(request, "accounts/own_way.html", status=403)
        return signed_in_recently(view)(request)

    return page
