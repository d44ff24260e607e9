"""What surrounds every console page: who is signed in, for which tenant, and where they may go."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import PurePosixPath
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import is_valid_path
from django.views.decorators.http import require_http_methods
from django_stubs_ext import StrOrPromise

from governance import reviews
from governance.actors import StaffActor
from governance.auth.safeguards import asking
from governance.grants import granting
from governance.models import Staff
from governance.permissions import Permission
from memories.access import conflicts
from memsteward.accounts import gate
from memsteward.console.core.navigation import Destination, Section, sections_for
from memsteward.web import submissions
from memsteward.web.forms import Form, render_form
from memsteward.web.links import sender
from memsteward.web.pages import GET, reloading, serve
from workflows.compliance.holds import placing
from workflows.compliance.requests import register
from workflows.compliance.requests.access import open_requests

View = Callable[..., HttpResponseBase]


_BADGES: dict[str, tuple[Permission, Callable[[StaffActor], QuerySet[Any]]]] = {
    "reviews": (Permission.REVIEWS_DECIDE, reviews.open_reviews),
    "conflicts": (Permission.REVIEWS_DECIDE, conflicts.to_decide),
    "requests": (Permission.REQUESTS_READ, open_requests),
    "holds": (Permission.HOLDS_WRITE, lambda actor: placing.due_for_review()),
    "grants": (Permission.ACCESS_ASK, granting.asked_by_others),
    "safeguards": (Permission.ACCESS_ASK, asking.asked_by_others),
}


@dataclass
class Frame:
    actor: StaffActor
    membership: Staff
    memberships: list[Staff]
    path: str

    @cached_property
    def sections(self) -> list[Section]:
        return sections_for(self.actor)

    @cached_property
    def destinations(self) -> list[Destination]:
        return [each for section in self.sections for each in section.destinations]

    @cached_property
    def destination(self) -> Destination | None:
        """The one that this page lies under."""
        nearest = max(self.destinations, key=lambda each: each.depth_in(self.path))
        return nearest if nearest.depth_in(self.path) else None

    @cached_property
    def section(self) -> Section | None:
        return next((each for each in self.sections if self.destination in each.destinations), None)

    @property
    def sidebar(self) -> list[tuple[Section, int]]:
        """Each section, with the sum of its badges."""
        return [
            (each, sum(self.waiting.get(page.route, 0) for page in each.destinations))
            for each in self.sections
        ]

    @property
    def way_back(self) -> str:
        """The nearest page above a form, for its Cancel button."""
        for parent in PurePosixPath(self.path).parents:
            if is_valid_path(str(parent)):
                return str(parent)
        return (self.destination or self.destinations[0]).url

    @cached_property
    def can(self) -> dict[str, bool]:
        return {permission.name.lower(): self.actor.can(permission) for permission in Permission}

    @cached_property
    def desk(self) -> register.Figures:
        return register.figures(self.actor)

    @cached_property
    def waiting(self) -> dict[str, int]:
        """Count, for the badge of each destination, what the actor could decide there."""
        return {
            route: rows(self.actor).count()
            for route, (needs, rows) in _BADGES.items()
            if self.actor.can(needs)
        }


class StaffRequest(HttpRequest):
    actor: StaffActor
    frame: Frame


def staff_page(needs: Permission, methods: Sequence[str] = GET) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @require_http_methods(methods)
        @wraps(view)
        def page(request: StaffRequest, **path: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return redirect_to_login(sender(request))
            entry = gate.enter(request)
            if isinstance(entry, HttpResponseBase):
                submissions.note_turned_away(request)
                return reloading(request, entry)
            request.actor = entry.actor
            request.frame = Frame(entry.actor, entry.membership, entry.memberships, request.path)

            def run() -> HttpResponseBase:
                request.actor.require(needs)
                return view(request, **path)

            return serve(request, request.actor, view.__name__, run)

        return page

    return decorate


def render_plain_form(
    request: HttpRequest, form: Form, title: StrOrPromise, verb: StrOrPromise, lead: str = ""
) -> HttpResponse:
    return render_form(request, "console/form.html", form, title=title, verb=verb, lead=lead)


def render_confirmation(
    request: HttpRequest, title: str, consequence: str, verb: str, **more: Any
) -> HttpResponse:
    context = {"title": title, "consequence": consequence, "verb": verb, **more}
    return render(request, "console/confirm.html", context)
