from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from governance.agents.registry import all_agents
from governance.grants.granting import live_grant
from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.names import Names
from memsteward.web.filters import SessionFilter
from memsteward.web.forms import options
from memsteward.web.paging import page_of
from workflows.state.sessions import access, reading


@staff_page(Permission.AUDIT_READ)
def session_list(request: StaffRequest) -> HttpResponse:
    agents = options(all_agents(), "id")
    listed = listing(
        request, access.visible_sessions(request.actor), SessionFilter, "-active_at", agent_id=agents
    )
    names = Names(request.actor, [each.subject_id for each in listed.page.rows])
    rows = [(each, names.agent(each.agent_id), names.person(each.subject_id)) for each in listed.page.rows]
    return render(request, "console/state/sessions.html", {"listing": listed, "rows": rows})


@staff_page(Permission.AUDIT_READ)
def session_page(request: StaffRequest, id: UUID) -> HttpResponse:
    session = access.access_session(request.actor, id)
    names = Names(request.actor, [session.subject_id])
    context = {
        "session": session,
        "agent": names.agent(session.agent_id),
        "person": names.person(session.subject_id),
        "purpose": names.purpose(session.purpose),
    }
    if live_grant(request.actor, session.subject_id):
        mask = reading.mask_for(request.actor, session)
        page = page_of(access.turns_of(session), request.GET.get("cursor"), 50, "created_at")
        context |= {
            "page": page,
            "turns": [(turn, mask(turn.words)) for turn in page.rows],
            "values": [mask({each.name: each.value}) for each in access.values_of(session)],
        }
    return render(request, "console/state/session.html", context)
