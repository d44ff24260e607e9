from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from audit.vocabulary import Action
from governance import trail
from governance.models import Purpose
from memories.recall import traces
from memsteward.paging import page_of
from memsteward.portal.cards import agents
from memsteward.portal.entry import PersonRequest, person_page


@person_page()
def looks(request: PersonRequest) -> HttpResponse:
    events = trail.events_about(request.actor, Action.MEMORY_USED, Action.MEMORY_READ, Action.EXTRACTION_SENT)
    page = page_of(events, request.GET.get("cursor"), 25, "-timestamp")
    context = {
        "page": page,
        "agents": agents(),
        "purposes": {purpose.slug: purpose for purpose in Purpose.objects.all()},
        "traces": traces.visible_traces(request.actor).in_bulk([event.resource_id for event in page.rows]),
    }
    return render(request, "portal/looks.html", context)


@person_page()
def trace(request: PersonRequest, id: UUID) -> HttpResponse:
    explanation = traces.explain(request.actor, id)
    context = {
        "explanation": explanation,
        "agent": agents().get(explanation.trace.agent_id),
        "purpose": Purpose.objects.get(slug=explanation.trace.purpose),
    }
    return render(request, "portal/trace.html", context)
