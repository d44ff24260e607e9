"""The one search box. It finds only what the reader could open anyway."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from governance import jobs, reviews
from governance.actors import StaffActor
from governance.agents import registry
from governance.errors import Refusal
from governance.grants import granting, trail
from governance.models.base import found
from governance.people import subjects
from governance.people.teams import all_teams
from governance.permissions import ANY_STAFF, Permission
from governance.staff.members import visible_staff
from memories.access import reading, uses
from memories.access.conflicts import access_conflict
from memories.language.search_terms import fold
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.web import searches
from memsteward.web.pages import FORM
from workflows.compliance.holds import placing
from workflows.compliance.incidents import opening
from workflows.compliance.requests import access as requests
from workflows.exchange.connections.setup import access_connection
from workflows.exchange.imports.access import access_import
from workflows.exchange.webhooks.setup import access_webhook
from workflows.people import index
from workflows.state.runs.access import access_run
from workflows.state.sessions.access import access_session

_OF_A_KIND = 6

# The page of each thing that has an id, with the loader that refuses what the reader may not open.
_BY_ID: dict[str, tuple[StrOrPromise, Callable[[StaffActor, UUID], object]]] = {
    "person": (gettext_lazy("Person"), subjects.access_subject),
    "memory": (gettext_lazy("Shared memory"), reading.read_memory),
    "review": (gettext_lazy("Review"), reviews.access_review),
    "conflict": (gettext_lazy("Conflict"), access_conflict),
    "request": (gettext_lazy("Request"), requests.access_request),
    "trace": (gettext_lazy("Trace"), lambda actor, id: found(uses.traces_by_id(actor, [id]).get(id))),
    "event": (gettext_lazy("Audit event"), trail.access_event),
    "hold": (gettext_lazy("Hold"), placing.access_hold),
    "incident": (gettext_lazy("Incident"), opening.access_incident),
    "grant": (gettext_lazy("Staff access"), granting.access_grant),
    "run": (gettext_lazy("Run"), access_run),
    "session": (gettext_lazy("Session"), access_session),
    "import": (gettext_lazy("Import"), access_import),
    "connection": (gettext_lazy("Connection"), access_connection),
    "webhook": (gettext_lazy("Webhook"), access_webhook),
    "job": (gettext_lazy("Job"), jobs.access_job),
}


@dataclass(frozen=True)
class Hit:
    name: str
    kind: StrOrPromise
    url: str


@staff_page(ANY_STAFF, FORM)
def search(request: StaffRequest) -> HttpResponse:
    query, hits = searches.words(request), list[Hit]()
    for find in (_ids, _people, _requests, _pages, _named) if query else ():
        with suppress(Refusal):  # a role cannot search what it cannot read
            hits += islice(find(request, query), _OF_A_KIND)
    template = "_hits.html" if "HX-Request" in request.headers else "search.html"
    return render(request, f"console/dashboard/{template}", {"query": query, "hits": hits})


def _url(route: str, *args: object, **query: object) -> str:
    return reverse(f"console:{route}", args=args, query=query)


def _has(query: str, *names: object) -> bool:
    text = fold(" ".join(map(str, names)))
    return all(word in text for word in fold(query).split())


def _pages(request: StaffRequest, query: str) -> Iterator[Hit]:
    pages = [(section, each) for section in request.frame.sections for each in section.destinations]
    for section, each in sorted(pages, key=lambda page: not _has(query, page[1].label)):
        if _has(query, section.label, each.label, each.about):
            yield Hit(str(section.label if each.route == "settings" else each.label), _("Page"), each.url)
    if _has(query, _("Your account"), _("password, two-factor, own keys, notices")):
        yield Hit(_("Your account"), _("Page"), _url("account"))
    if _has(query, _("API reference"), _("docs")):
        yield Hit(_("API reference"), _("Page"), reverse("api:docs"))


def _named(request: StaffRequest, query: str) -> Iterator[Hit]:
    actor = request.actor
    for team in (each for each in all_teams() if _has(query, each.name, each.slug) or query == str(each.id)):
        if actor.can(Permission.SETUP_READ):
            yield Hit(team.name, _("Team"), _url("team", team.slug))
        elif actor.covers(Permission.SHARED_READ, team.id):
            yield Hit(team.name, _("Team"), _url("memories", team=team.slug))
    if not actor.can(Permission.SETUP_READ):
        return
    for agent in registry.visible_agents(actor):
        if _has(query, agent.name, agent.slug) or query == str(agent.id):
            yield Hit(agent.name, _("Agent"), _url("agent", agent.slug))
    for member in visible_staff(actor):
        if _has(query, member.user.name, member.user.email) or query == str(member.id):
            yield Hit(str(member), _("Staff"), _url("staff", member.id))


def _people(request: StaffRequest, query: str) -> Iterator[Hit]:
    request.actor.require(Permission.SUBJECTS_LIST)
    exact = subjects.find_subject(request.actor, query)
    for person in [exact] if exact else index.people_like(query):
        yield Hit(
            person.external_id, _("Person") if exact else _("Similar person"), _url("person", person.id)
        )


def _requests(request: StaffRequest, query: str) -> Iterator[Hit]:
    for each in requests.newest_matching(request.actor, query)[:_OF_A_KIND]:
        name = " · ".join(filter(None, [f"{each.get_type_display()} {each.number}", each.reference]))
        yield Hit(name, _("Request"), _url("request", each.id))


def _ids(request: StaffRequest, query: str) -> Iterator[Hit]:
    actor, named = request.actor, _as_id(query)
    for route, (kind, load) in _BY_ID.items() if named else ():
        with suppress(Refusal):
            load(actor, found(named))
            yield Hit(str(named), kind, _url(route, named))
    if named and trail.names_memory(actor, named):
        yield Hit(str(named), _("Events of a memory"), _url("events", memory_id=named))
    if trail.correlated(actor, query)[:1]:
        yield Hit(query, _("Correlation id"), _url("events", correlation_id=query))


def _as_id(query: str) -> UUID | None:
    try:
        return UUID(query)
    except ValueError:
        return None
