"""Signing in again before what cannot be undone, so that an open laptop is not enough."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from memsteward.web.links import sender

View = Callable[..., HttpResponseBase]

FRESH_FOR = timedelta(minutes=10)
# A form that was opened in time can still be sent, so that nothing typed is lost.
TIME_TO_FILL_IN = timedelta(minutes=10)
_PROVED_AT = "proved_at"


def note_proof(request: HttpRequest, timestamp: float | None = None) -> None:
    now = timezone.now().timestamp()
    request.session[_PROVED_AT] = now if timestamp is None else min(timestamp, now)


def is_fresh(request: HttpRequest) -> bool:
    allowed = FRESH_FOR + (TIME_TO_FILL_IN if request.method == "POST" else timedelta())
    return bool(request.session.get(_PROVED_AT, 0) > (timezone.now() - allowed).timestamp())


def signed_in_recently(view: View) -> View:
    """Afterwards the visitor comes back to the page or, from a POST, to the page that sent it."""

    @wraps(view)
    def page(request: HttpRequest, **path: Any) -> HttpResponseBase:
        if is_fresh(request):
            return view(request, **path)
        return redirect_to_login(sender(request), "account_reauthenticate")

    return page
