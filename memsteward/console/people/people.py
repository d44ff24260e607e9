"""The list of people, and each one's page. Neither shows the text of a memory."""

from uuid import UUID

import django_filters
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from governance.errors import Invalid
from governance.grants import trail
from governance.models import Subject
from governance.people import consents, subjects
from governance.people.choices import choices_of
from governance.people.teams import all_teams, teams_of
from governance.permissions import Permission
from memories.access import counts
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.sentences import sentences
from memsteward.web import searches
from memsteward.web.forms import options
from memsteward.web.pages import FORM
from memsteward.web.paging import page_of
from workflows.people import index


class PersonFilter(django_filters.FilterSet):
    team = django_filters.CharFilter("memberships__team__slug", label=_("Team"))


def find(request: StaffRequest, external_id: str) -> Subject | None:
    try:
        return subjects.find_subject(request.actor, external_id)
    except Invalid:
        return None


@staff_page(Permission.SUBJECTS_LIST, FORM)
def people(request: StaffRequest) -> HttpResponse:
    query = searches.words(request)
    if subject := find(request, query):
        return redirect("console:person", subject.id)
    listed = listing(
        request, subjects.subjects_with_teams(request.actor), PersonFilter, team=options(all_teams())
    )
    tallies = counts.tallies([person.id for person in listed.page.rows])
    similar = index.people_like(query[: subjects.MAX_EXTERNAL_ID]) if query else []
    context = {"listing": listed, "tallies": tallies, "query": query, "similar": similar}
    return render(request, "console/people/people.html", context)


@staff_page(Permission.SUBJECTS_LIST)
def person(request: StaffRequest, id: UUID) -> HttpResponse:
    subject = subjects.access_subject(request.actor, id)
    if subject.id != id:
        return redirect("console:person", subject.id)
    context = {
        "person": subject,
        "aliases": subject.aliases.all(),
        "tally": counts.tallies([id])[id],
        "choices": choices_of(id),
        "page": page_of(consents.records_of(request.actor, id), request.GET.get("cursor"), 10),
        "teams": teams_of(id),
        "latest": sentences(request.actor, list(trail.latest(request.actor, about=subject)[:10])),
    }
    return render(request, "console/people/person.html", context)
