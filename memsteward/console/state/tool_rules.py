from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.agents.registry import all_agents
from governance.people.teams import all_teams
from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, render_confirmation, render_plain_form, staff_page
from memsteward.web.forms import ChangeForm, options
from memsteward.web.pages import FORM
from workflows.models.runs import ToolRule
from workflows.state.runs import tool_rules


class RuleForm(ChangeForm):
    tool = forms.CharField(
        label=gettext_lazy("Tool"),
        help_text=gettext_lazy(
            "Its name, such as grant_access. billing.* covers all that start so, and * all."
        ),
    )
    agent = forms.ChoiceField(label=gettext_lazy("Agent"), required=False)
    effect = forms.ChoiceField(label=gettext_lazy("Answer"), choices=ToolRule.Effect.choices)
    team = forms.ChoiceField(
        label=gettext_lazy("Who approves"),
        required=False,
        help_text=gettext_lazy("They see the action, and whom it is for."),
    )


@staff_page(Permission.SETUP_READ)
def rules(request: StaffRequest) -> HttpResponse:
    rows = tool_rules.visible_rules(request.actor)
    context = {"rules": rows, "has_default": any(rule.tool == "*" and not rule.agent_id for rule in rows)}
    return render(request, "console/state/tool_rules.html", context)


@staff_page(Permission.SETUP_WRITE, FORM)
def save(request: StaffRequest, id: UUID | None = None) -> HttpResponse:
    rule = tool_rules.access_rule(request.actor, id) if id else None
    form = RuleForm(request, initial=_initial(rule))
    form.offer("agent", [("", _("Every agent")), *options(all_agents())])
    teams = [(team.slug, _("Admins, and the reviewers of %s") % team) for team in all_teams()]
    form.offer("team", [("", _("Admins")), *teams])
    form.fields["tool"].disabled = form.fields["agent"].disabled = rule is not None
    if form.is_valid():
        with form.showing_refusals():
            tool_rules.set_rule(request.actor, **form.cleaned_data, replace=rule is not None)
            messages.success(request, _("Saved. It applies from the next call."))
            return redirect("console:tool_rules")
    title = _("Change a tool rule") if rule else _("Add a tool rule")
    return render_plain_form(request, form, title, _("Save"))


@staff_page(Permission.SETUP_WRITE, FORM)
def remove(request: StaffRequest, id: UUID) -> HttpResponse:
    rule = tool_rules.access_rule(request.actor, id)
    if request.method == "POST":
        tool_rules.remove_rule(request.actor, id)
        messages.success(request, _("The rule is removed."))
        return redirect("console:tool_rules")
    consequence = _("The next closest rule then applies. If there is none, the tool is allowed.")
    return render_confirmation(
        request, _("Remove the rule on %s?") % rule.tool, consequence, _("Remove the rule")
    )


def _initial(rule: ToolRule | None) -> dict[str, str]:
    if rule is None:
        return {"effect": ToolRule.Effect.APPROVAL_REQUIRED}
    agent, team = (each.slug if each else "" for each in (rule.agent, rule.team))
    return {"tool": rule.tool, "agent": agent, "effect": rule.effect, "team": team}
