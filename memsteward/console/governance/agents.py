from dataclasses import asdict

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.agents import api_keys, registry
from governance.agents.registry import AgentSpec
from governance.auth.safeguards import asking
from governance.db.slugs import MAX_NAME
from governance.grants import trail
from governance.permissions import AGENT_PERMISSIONS, Permission
from governance.policy.purposes import purposes_of
from governance.vocabulary import CLAIMABLE_SOURCES, Sensitivity, Source
from memsteward.accounts.freshness import signed_in_recently
from memsteward.console.core.frame import StaffRequest, render_plain_form, staff_page
from memsteward.console.core.sentences import sentences
from memsteward.console.governance import integrations, keys
from memsteward.web.forms import ChangeForm, Checkboxes, Form, options
from memsteward.web.pages import FORM
from memsteward.web.paging import page_of


class AgentForm(Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=MAX_NAME)
    application = forms.CharField(
        label=gettext_lazy("Application"),
        required=False,
        help_text=gettext_lazy(
            "Agents of one application share its memories. Leave it empty for one of its own."
        ),
    )
    purposes = Checkboxes(label=gettext_lazy("It remembers for"))
    permissions = Checkboxes(
        label=gettext_lazy("It may"),
        choices=[(each.value, each.label) for each in AGENT_PERMISSIONS],
        required=False,
    )
    sources = Checkboxes(
        label=gettext_lazy("It may say that a memory came from"),
        choices=[(each.value, each.label) for each in CLAIMABLE_SOURCES],
        required=False,
    )
    ceiling = forms.ChoiceField(label=gettext_lazy("It may recall"), choices=Sensitivity)


class AgentChangeForm(AgentForm, ChangeForm):
    enabled = forms.BooleanField(
        label=gettext_lazy("Switched on"),
        required=False,
        help_text=gettext_lazy("While it is off, none of its keys works."),
    )


@staff_page(Permission.SETUP_READ)
def agent_list(request: StaffRequest) -> HttpResponse:
    rows = registry.with_key_use(registry.visible_agents(request.actor))
    page = page_of(rows, request.GET.get("cursor"), 50, "created_at")
    return render(
        request, "console/governance/agents.html", {"page": page, "integrations": integrations.shown()}
    )


@staff_page(Permission.SETUP_READ)
def agent(request: StaffRequest, slug: str) -> HttpResponse:
    shown = registry.access_agent(request.actor, slug)
    context = {
        "agent": shown,
        "purposes": [each for each in purposes_of(request.actor) if each.slug in shown.purposes],
        "permissions": [Permission(each).label for each in shown.permissions],
        "sources": [Source(each).label for each in shown.sources],
        "page": page_of(api_keys.keys_of(shown), request.GET.get("cursor"), 10),
        "widening": asking.is_waiting(shown.id),
        "curl": integrations.curl(shown),
        "integrations": integrations.shown(shown),
        "latest": sentences(request.actor, list(trail.latest(request.actor, by=shown.id)[:5])),
    }
    return render(request, "console/governance/agent.html", context)


@staff_page(Permission.SETUP_WRITE, FORM)
@signed_in_recently
def register(request: StaffRequest) -> HttpResponse:
    purposes = options(purposes_of(request.actor))
    form = AgentForm(
        request, initial=asdict(AgentSpec(slug="", purposes=[slug for slug, _name in purposes[:1]]))
    )
    form.offer("purposes", purposes)
    if form.is_valid():
        with form.showing_refusals():
            slug = registry.slug_for(form.cleaned_data["name"], form.cleaned_data["application"])
            spec = AgentSpec(slug=slug, **form.cleaned_data)
            registered = registry.register_agent(request.actor, spec)
            return keys.show(request, api_keys.create_agent_key(request.actor, registered.slug))
    return render_plain_form(request, form, _("Connect an agent"), _("Register it and make a key"))


@staff_page(Permission.SETUP_WRITE, FORM)
@signed_in_recently
def edit(request: StaffRequest, slug: str) -> HttpResponse:
    shown = registry.access_agent(request.actor, slug)
    form = AgentChangeForm(request, initial=asdict(AgentSpec.of(shown)))
    form.offer("purposes", options(purposes_of(request.actor)))
    if form.is_valid():
        with form.showing_refusals():
            registry.update_agent(request.actor, AgentSpec(slug=slug, **form.cleaned_data))
            if asking.is_waiting(shown.id):
                waits = _("Saved, but what widens its access to private data waits for a second approver.")
                messages.warning(request, waits)
            else:
                messages.success(request, _("Saved. Its keys follow at once."))
            return redirect("console:agent", slug)
    return render_plain_form(request, form, _("Change %s") % shown.name, _("Save"))
