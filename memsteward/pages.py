"""Runs a page's view as its actor, for the console and the portal alike."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

from governance import correlation
from governance.actors import Actor
from governance.errors import Forbidden, Refusal
from governance.events import record_refusal
from governance.tenancy import in_tenant
from memsteward import errors

GET = ("GET", "HEAD")
POST = ("POST",)
FORM = GET + POST


def serve(
    request: HttpRequest, actor: Actor, name: str, view: Callable[[], HttpResponseBase]
) -> HttpResponseBase:
    correlation.current.set(actor.correlation_id)
    with in_tenant(actor.tenant_id):
        try:
            return view()
        except Refusal as refusal:
            if isinstance(refusal, Forbidden):
                record_refusal(actor, name, refusal)
            return errors.refused(request, refusal)
