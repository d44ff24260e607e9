"""Runs a page's view as its actor, for the console and the portal alike."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _

from governance import actors
from governance.actors import Actor, PersonActor
from governance.errors import Conflict, Forbidden, Refusal
from governance.events import record_refusal
from governance.grants import trail
from governance.tenancy import in_tenant
from memsteward.web import errors, searches, submissions

GET = ("GET", "HEAD")
POST = ("POST",)
FORM = GET + POST

# Every form and htmx request names the actor that its page was made for.
ACTOR_FIELD = "page_for"
ACTOR_HEADER = "X-Page-For"


def serve(
    request: HttpRequest, actor: Actor, name: str, view: Callable[[], HttpResponseBase]
) -> HttpResponseBase:
    actors.correlation_id.set(actor.correlation_id)
    with in_tenant(actor.tenant_id):
        try:
            _refuse_another_actors_page(request, actor)
            return searches.detour(request) or _run(request, actor, view)
        except Refusal as refusal:
            if isinstance(refusal, Forbidden):
                record_refusal(actor, name, refusal)
            return errors.refused(request, refusal)


def reloading(request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
    """Make htmx reload the page, for an answer such as "signed out" that must not land in a fragment."""
    if "HX-Request" in request.headers:
        response["HX-Refresh"] = "true"
    return response


def _run(request: HttpRequest, actor: Actor, view: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    response = view()
    if searches.is_sent(request):
        response["HX-Replace-Url"] = searches.address(request)
    elif request.method == "POST" and (people := trail.people_in_request(actor)) is not None:
        if isinstance(actor, PersonActor):
            people.add(actor.subject_id)
        submissions.note_effect(request, people)
    return response


def _refuse_another_actors_page(request: HttpRequest, actor: Actor) -> None:
    """Tabs share cookies, so an older tab could otherwise act as whoever signed in last."""
    shown = request.POST.get(ACTOR_FIELD) or request.headers.get(ACTOR_HEADER)
    if not shown or shown == str(actor.id):
        return
    if isinstance(actor, PersonActor):
        message = _(
            "Nothing was done. Someone else’s link has been opened in this browser since you opened this "
            "page. To go on, open your own link again from the app that sent you here."
        )
    else:
        message = _(
            "Nothing was done. This browser has changed to another organisation or account since you opened "
            "this page. Change back under Your account, or reload the page."
        )
    raise Conflict(message, code="page_outdated")
