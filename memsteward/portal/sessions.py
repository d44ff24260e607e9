"""The person's conversations, for as long as they are kept."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from governance import policy
from governance.agents.registry import agents_by_id
from governance.people import holds
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.web.pages import FORM
from memsteward.web.paging import page_of
from workflows.state.sessions import access, clearing, reading


@person_page()
def session_list(request: PersonRequest) -> HttpResponse:
    page = page_of(access.visible_sessions(request.actor), request.GET.get("cursor"), 20, "-active_at")
    context = {
        "page": page,
        "openings": {turn.session_id: turn.words for turn in access.opening_turns(page.rows)},
        "agents": agents_by_id(),
        "hours": policy.active().rules.session_hours,
    }
    return render(request, "portal/sessions/list.html", context)


@person_page()
def session_page(request: PersonRequest, id: UUID) -> HttpResponse:
    session = access.access_session(request.actor, id)
    context = {
        "session": session,
        "agent": agents_by_id().get(session.agent_id),
        "page": page_of(reading.read_turns(request.actor, id), request.GET.get("cursor"), 100, "created_at"),
        "values": reading.read_values(request.actor, id),
    }
    return render(request, "portal/sessions/session.html", context)


@person_page(FORM)
def clear(request: PersonRequest, id: UUID | None = None) -> HttpResponse:
    session = access.access_session(request.actor, id) if id else None
    if request.method != "POST":
        context = {"session": session, "count": 1 if id else access.visible_sessions(request.actor).count()}
        return render(request, "portal/sessions/clear.html", context)
    if session:
        clearing.clear_session(request.actor, session.id)
    count = 1 if session else clearing.clear_own_sessions(request.actor)
    cleared = ngettext("%d chat is cleared.", "%d chats are cleared.", count) % count
    if count and holds.is_held(request.actor.subject_id):
        kept = _("The law requires us to keep a copy for now, which no assistant can use.")
        messages.warning(request, f"{cleared} {kept}")
    else:
        messages.success(request, cleared)
    return redirect("portal:sessions")


urlpatterns = [
    path("conversations", session_list, name="sessions"),
    path("conversations/clear", clear, name="clear_sessions"),
    path("conversations/<uuid:id>", session_page, name="session"),
    path("conversations/<uuid:id>/clear", clear, name="clear_session"),
]
