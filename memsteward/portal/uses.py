from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from audit.vocabulary import Action, ActorType
from governance.grants import trail
from governance.models import Purpose
from memories.access.uses import visible_traces
from memories.recall import traces
from memories.vocabulary import Status
from memsteward.portal import staff_looks
from memsteward.portal.cards import agents
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.web import knowledge_pages
from memsteward.web.paging import page_of


@person_page()
def looks(request: PersonRequest) -> HttpResponse:
    events = trail.events_about(
        request.actor,
        Action.MEMORY_USED,
        Action.MEMORY_READ,
        Action.EXTRACTION_SENT,
        Action.SESSION_SENT,
        Action.CONFLICT_SENT,
        Action.KNOWLEDGE_READ,
        also=trail.GAVE_TEXT,
    )
    # What was done under a grant has an event of its own.
    events = events.exclude(actor_type=ActorType.PERSON).exclude(
        actor_type=ActorType.STAFF, approval_id__isnull=False
    )
    made_alone = staff_looks.keys_made_alone()
    by_staff = (
        staff_looks.events(request.actor)
        | staff_looks.other_looks(request.actor, made_alone)
        | events.filter(details__key_id__in=made_alone)
    )
    page = page_of(
        by_staff if "staff" in request.GET else events | by_staff, request.GET.get("cursor"), 25, "-timestamp"
    )
    context = {
        "page": page,
        "made_alone": made_alone,
        "rows": staff_looks.rows(page.rows),
        "agents": agents(),
        "purposes": {purpose.slug: purpose for purpose in Purpose.objects.all()},
        "traces": visible_traces(request.actor).in_bulk(
            [event.resource_id for event in page.rows if event.action == Action.MEMORY_USED]
        ),
    }
    return render(request, "portal/looks.html", context)


@person_page()
def trace(request: PersonRequest, id: UUID) -> HttpResponse:
    explanation = traces.explain(request.actor, id)
    context = {
        "explanation": explanation,
        "with_a_page": [Status.ACTIVE, Status.SUPERSEDED],
        "agent": agents().get(explanation.trace.agent_id),
        "purpose": Purpose.objects.get(slug=explanation.trace.purpose),
    }
    return render(request, "portal/memories/trace.html", context)


@person_page()
def knowledge(request: PersonRequest) -> HttpResponse:
    return render(
        request,
        "portal/memories/knowledge.html",
        knowledge_pages.context(request, request.actor, request.actor.subject_id),
    )
