"""Signing in again before what cannot be undone, so that an open laptop is not enough."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.contrib.auth.signals import user_logged_in
from django.contrib.auth.views import redirect_to_login
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

View = Callable[..., HttpResponse]

FRESH_FOR = timedelta(minutes=10)
# A form that was opened in time can still be sent, so that nothing typed is lost.
TIME_TO_FILL_IN = timedelta(minutes=10)
_PROVED_AT = "proved_at"


@receiver(user_logged_in)
def note_proof(request: HttpRequest, **signal: Any) -> None:
    request.session[_PROVED_AT] = timezone.now().timestamp()


def is_fresh(request: HttpRequest) -> bool:
    allowed = FRESH_FOR + (TIME_TO_FILL_IN if request.method == "POST" else timedelta())
    return bool(request.session.get(_PROVED_AT, 0) > (timezone.now() - allowed).timestamp())


def signed_in_recently(view: View) -> View:
    """For a page that answers GET with its form, which is where its visitor comes back to."""

    @wraps(view)
    def page(request: HttpRequest, **path: Any) -> HttpResponse:
        if not is_fresh(request):
            return redirect_to_login(request.get_full_path(), "account_reauthenticate")
        return view(request, **path)

    return page
