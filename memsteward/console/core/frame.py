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
from django.urls import is_valid_path, reverse
from django.utils.translation import gettext_lazy as _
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
from memsteward.web import submissions
from memsteward.web.forms import Form, render_form
from memsteward.web.links import sender
from memsteward.web.pages import GET, reloading, serve
from workflows.compliance.holds import placing
from workflows.compliance.requests.access import open_requests

View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Destination:
    route: str
    folders: str  # the first parts of its pages' paths
    label: StrOrPromise
    icon: str
    needs: Permission
    group: StrOrPromise = ""

    @property
    def url(self) -> str:
        return reverse(f"console:{self.route}")


DESTINATIONS = [
    Destination("overview", "", _("Overview"), "layout-dashboard", Permission.AUDIT_READ),
    Destination("reviews", "reviews", _("Review"), "inbox", Permission.REVIEWS_DECIDE),
    Destination("conflicts", "conflicts", _("Conflicts"), "git-compare", Permission.REVIEWS_DECIDE),
    Destination("requests", "requests", _("Requests"), "file-clock", Permission.REQUESTS_READ),
    Destination(
        "memories", "memories", _("Shared memories"), "book-open", Permission.SHARED_READ, _("Explore")
    ),
    Destination("people", "people", _("People"), "user", Permission.SUBJECTS_LIST, _("Explore")),
    Destination("traces", "traces", _("Traces"), "route", Permission.AUDIT_READ, _("Explore")),
    Destination("runs", "workflows", _("Workflows"), "workflow", Permission.AUDIT_READ, _("Explore")),
    Destination("events", "audit", _("Audit trail"), "scroll-text", Permission.AUDIT_READ, _("Evidence")),
    Destination("grants", "access", _("Staff access"), "eye", Permission.AUDIT_READ, _("Evidence")),
    Destination("holds", "holds", _("Holds"), "lock", Permission.REQUESTS_READ, _("Evidence")),
    Destination("incidents", "incidents", _("Incidents"), "siren", Permission.INCIDENTS_READ, _("Evidence")),
    Destination("reports", "reports", _("Reports"), "file-text", Permission.REPORTS_READ, _("Evidence")),
    Destination("agents", "agents,keys", _("Agents"), "bot", Permission.SETUP_READ, _("Set up")),
    Destination("teams", "teams,staff", _("Teams and staff"), "users", Permission.SETUP_READ, _("Set up")),
    Destination(
        "safeguards", "safeguards", _("Safeguards"), "shield-check", Permission.SETUP_READ, _("Set up")
    ),
    Destination("policy", "policy", _("Policy"), "scale", Permission.SETUP_READ, _("Set up")),
    Destination(
        "playground", "playground", _("Playground"), "flask-conical", Permission.SETUP_READ, _("Set up")
    ),
    Destination("portal", "portal", _("Portal"), "door-open", Permission.SETUP_WRITE, _("Set up")),
    Destination("connections", "connections", _("Connections"), "plug", Permission.SETUP_READ, _("Set up")),
    Destination("imports", "imports", _("Imports"), "import", Permission.JOBS_READ, _("Set up")),
    Destination("webhooks", "webhooks", _("Webhooks"), "webhook", Permission.SETUP_READ, _("Set up")),
    Destination("jobs", "jobs", _("Jobs"), "list-checks", Permission.JOBS_READ, _("Set up")),
]
# The installation's own tenant has no people and no agents, so it leaves out the pages about them.
_NOT_IN_INSTALLATION = {
    *("requests", "people", "traces", "runs", "grants"),
    *("holds", "reports", "agents", "connections", "imports", "portal"),
}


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
    def section(self) -> Destination | None:
        """The destination that this page lies under."""
        folder = PurePosixPath(self.path.removeprefix(reverse("console:overview"))).parts[:1] or ("",)
        return next((each for each in self.destinations if folder[0] in each.folders.split(",")), None)

    @property
    def way_back(self) -> str:
        """The nearest page above a form, for its Cancel button."""
        for parent in PurePosixPath(self.path).parents:
            if is_valid_path(str(parent)):
                return str(parent)
        return (self.section or self.destinations[0]).url

    @property
    def destinations(self) -> list[Destination]:
        left_out = _NOT_IN_INSTALLATION if self.membership.tenant.is_installation else set()
        return [each for each in DESTINATIONS if self.actor.can(each.needs) and each.route not in left_out]

    @cached_property
    def can(self) -> dict[str, bool]:
        return {permission.name.lower(): self.actor.can(permission) for permission in Permission}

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
