"""People as counts and states. Their words stay private."""

from uuid import UUID

import django_filters
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from governance.errors import Invalid
from governance.grants import trail
from governance.models import Subject, Team
from governance.people import consents, subjects
from governance.people.choices import choices_of
from governance.permissions import Permission
from memories.access import counts
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.sentences import sentences
from memsteward.web import searches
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
    everyone = subjects.visible_subjects(request.actor).prefetch_related("memberships__team")
    teams = Team.objects.order_by("name").values_list("slug", "name")
    listed = listing(request, everyone, PersonFilter, team=teams)
    tallies = counts.tallies([person.id for person in listed.page.rows])
    similar = index.people_like(query[: subjects.MAX_EXTERNAL_ID]) if query else []
    context = {"listing": listed, "tallies": tallies, "query": query, "similar": similar}
    return render(request, "console/people/people.html", context)


@staff_page(Permission.SUBJECTS_LIST)
def person(request: StaffRequest, id: UUID) -> HttpResponse:
    subject = subjects.access_subject(request.actor, id)
    if subject.id != id:
        return redirect("console:person", subject.id)
    theirs = trail.visible_events(request.actor).filter(subject_id__in=subject.all_ids)
    latest = theirs.order_by("-timestamp", "-id")[:10]
    context = {
        "person": subject,
        "aliases": subject.aliases.all(),
        "tally": counts.tallies([id])[id],
        "choices": choices_of(id),
        "page": page_of(
            consents.visible_records(request.actor).filter(subject_id=id), request.GET.get("cursor"), 10
        ),
        "teams": Team.objects.filter(members__subject=subject).order_by("name"),
        "latest": sentences(request.actor, list(latest)),
    }
    return render(request, "console/people/person.html", context)
