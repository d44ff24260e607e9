"""Which clients people may connect over MCP, and who has connected one."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.agents import mcp_access
from governance.auth import authorisations
from governance.people.subjects import access_subject
from governance.permissions import Permission
from governance.portal import settings
from memsteward.accounts.freshness import signed_in_recently
from memsteward.console.core.frame import StaffRequest, render_plain_form, staff_page
from memsteward.web.forms import ChangeForm, Lines
from memsteward.web.links import absolute
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of


class AccessForm(ChangeForm):
    clients = Lines(
        label=gettext_lazy("Clients that people may connect"),
        help_text=gettext_lazy(
            "One on each line, by where it receives the answer: https://claude.ai for Claude, "
            "https://chatgpt.com for ChatGPT, or localhost for any program on a person’s own computer. "
            "A whole redirect address allows only that one. Taking a client off ends its connections."
        ),
    )
    new_people_from = Lines(
        label=gettext_lazy("Email domains of new people"),
        help_text=gettext_lazy(
            "Such as example.com. Anyone with an address there can connect, and recall the memories of the "
            "organisation and of this agent’s application. With none, only people who are known already can."
        ),
    )


@staff_page(Permission.SETUP_READ)
def overview(request: StaffRequest, subject_id: UUID | None = None) -> HttpResponse:
    person = access_subject(request.actor, subject_id) if subject_id else None
    accesses = mcp_access.of_every_agent(request.actor)
    slug = next((each.agent.slug for each in accesses if each.agent.slug == request.GET.get("agent")), None)
    rows = authorisations.narrowed(request.actor, slug, person.id if person else None)
    context = {
        "address": absolute("mcp"),
        "has_front_door": settings.current().public_entry,
        "accesses": accesses,
        "person": person,
        "page": page_of(rows, request.GET.get("cursor"), 30),
    }
    return render(request, "console/governance/mcp.html", context)


@staff_page(Permission.SETUP_WRITE, FORM)
@signed_in_recently
def edit(request: StaffRequest, slug: str) -> HttpResponse:
    shown = mcp_access.access_of(request.actor, slug)
    initial = {"clients": [*shown.clients, *shown.waiting_clients], "new_people_from": shown.new_people_from}
    form = AccessForm(request, initial=initial)
    if form.is_valid():
        with form.showing_refusals():
            if mcp_access.set_access(request.actor, slug, **form.cleaned_data).waiting_clients:
                messages.warning(request, _("Saved, but the new clients wait for a second approver."))
            else:
                messages.success(request, _("Saved."))
            return redirect("console:mcp")
    return render_plain_form(request, form, _("Who may connect to %s") % shown.agent.name, _("Save"))


@staff_page(Permission.SETUP_WRITE, POST)
def end(request: StaffRequest, id: UUID) -> HttpResponse:
    authorisations.withdraw(request.actor, id)
    messages.success(request, _("Disconnected. Its tokens no longer work."))
    return redirect("console:mcp")
