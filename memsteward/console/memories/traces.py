from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from governance.agents.registry import all_agents
from governance.people import subjects
from governance.permissions import Permission
from memories.access.uses import visible_traces
from memories.recall import answers, traces
from memories.recall.selection import MAX_LEFT_OUT
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.names import Names
from memsteward.web import knowledge_pages, searches
from memsteward.web.filters import TraceFilter
from memsteward.web.forms import options
from memsteward.web.pages import FORM


@staff_page(Permission.AUDIT_READ, FORM)
def trace_list(request: StaffRequest) -> HttpResponse:
    query, rows = searches.words(request), visible_traces(request.actor)
    agents = options(all_agents(), "id")
    listed = listing(
        request,
        answers.for_answer(request.actor, rows, query) if query else rows,
        TraceFilter,
        agent_id=agents,
    )
    page = listed.page.rows
    names = Names(request.actor, [each.subject_id for each in page])
    described = [
        (each, names.agent(each.agent_id), names.person(each.subject_id), len(each.supplied)) for each in page
    ]
    context = {"listing": listed, "rows": described, "query": query, "most_left_out": MAX_LEFT_OUT}
    return render(request, "console/memories/traces.html", context)


@staff_page(Permission.AUDIT_READ)
def trace(request: StaffRequest, id: UUID) -> HttpResponse:
    explanation = traces.explain(request.actor, id)
    shown = explanation.trace
    names = Names(request.actor, [shown.subject_id])
    context = {
        "explanation": explanation,
        "agent": names.agent(shown.agent_id),
        "person": names.person(shown.subject_id),
        "purpose": names.purpose(shown.purpose),
        "policy": names.policy(shown.policy_version),
    }
    return render(request, "console/memories/trace.html", context)


@staff_page(Permission.AUDIT_READ)
def knowledge(request: StaffRequest, id: UUID) -> HttpResponse:
    person = subjects.access_subject(request.actor, id)
    return render(
        request,
        "console/memories/knowledge.html",
        knowledge_pages.context(request, request.actor, id) | {"person": person},
    )
