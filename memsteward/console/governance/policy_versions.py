"""Editing the policy: a form makes a draft, whose page shows what it would do before it is activated."""

from dataclasses import asdict
from itertools import groupby
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from governance import policy
from governance.errors import Conflict
from governance.permissions import Permission
from governance.policy import RULES, Policy, Rule, Rules, Treatment, drafting
from memories.admission.inspection import edition
from memories.lifecycle import enforcement
from memories.review import findings
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.names import Names
from memsteward.web.forms import ChangeForm, render_form
from memsteward.web.pages import FORM, POST


class RulesForm(ChangeForm):
    def __init__(self, request: HttpRequest, rules: Rules) -> None:
        super().__init__(request, initial=asdict(rules))
        self.fields = {name: _field(rule) for name, rule in RULES.items()}

    def groups(self) -> list[tuple[Any, list[forms.BoundField]]]:
        return [
            (group, list(fields)) for group, fields in groupby(self, lambda field: RULES[field.name].group)
        ]


class Terms(forms.CharField):
    def __init__(self, label: StrOrPromise) -> None:
        widget = forms.Textarea(attrs={"rows": 3, "spellcheck": "false"})
        super().__init__(label=label, required=False, widget=widget)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> Any:
        lines = (super().to_python(self.prepare_value(value)) or "").splitlines()
        return tuple(dict.fromkeys(filter(None, map(str.strip, lines))))


def _field(rule: Rule) -> forms.Field:
    if rule.lists_terms:
        return Terms(rule.label)
    if rule.options:
        return forms.ChoiceField(
            label=rule.label, choices=[(option.value, option.label) for option in rule.options]
        )
    hint = {"placeholder": rule.show(None)} if rule.optional else {}
    return forms.IntegerField(
        label=rule.label,
        min_value=rule.least,
        max_value=rule.most,
        required=not rule.optional,
        widget=forms.NumberInput(hint),
    )


def in_words(rules: Rules) -> list[tuple[Any, list[tuple[Any, str]]]]:
    groups = groupby(RULES.items(), lambda item: item[1].group)
    return [
        (group, [(rule.label, rule.show(getattr(rules, name))) for name, rule in items])
        for group, items in groups
    ]


@staff_page(Permission.SETUP_WRITE, FORM)
def draft(request: StaffRequest, number: int | None = None) -> HttpResponse:
    start = Policy.of(drafting.access_version(request.actor, number)) if number else policy.active()
    form = RulesForm(request, start.rules)
    if form.is_valid():
        with form.showing_refusals():
            return redirect(
                "console:policy_version",
                drafting.draft_policy(request.actor, form.cleaned_data).number,
            )
    return render_form(request, "console/governance/policy_form.html", form, start=start)


@staff_page(Permission.SETUP_READ)
def version(request: StaffRequest, number: int) -> HttpResponse:
    shown = drafting.access_version(request.actor, number)
    rules, can_activate = Policy.of(shown).rules, drafting.can_activate(shown)
    context = {
        "version": shown,
        "active": policy.active().version,
        "author": shown.author_id and Names(request.actor).staff(shown.author_id),
        "differences": drafting.differences(shown),
        "rules": in_words(rules),
        "changes_terms": edition(rules) != edition(policy.active().rules),
        "impact": enforcement.preview(request.actor, rules) if can_activate else None,
    }
    return render(request, "console/governance/policy_version.html", context)


@staff_page(Permission.SETUP_WRITE, POST)
def activate(request: StaffRequest, number: int) -> HttpResponse:
    try:
        enforcement.activate_policy(request.actor, number)
    except Conflict as conflict:
        messages.error(request, conflict.message)
        return redirect("console:policy_version", number)
    messages.success(request, _("Version %d is in force. This job applies it to existing memories.") % number)
    return redirect("console:jobs")


@staff_page(Permission.SETUP_READ)
def new_findings(request: StaffRequest) -> HttpResponse:
    outlook, rules = findings.outlook(request.actor), policy.active().rules
    names = {name: rule.label for name, rule in RULES.items()} | {
        "secret": _("Secrets"),
        "refused_term": _("Your terms to refuse"),
        "held_term": _("Your terms to hold"),
    }
    rows = [
        (names[name], count, Treatment(rules.treatment(name)).label)
        for name, count in outlook.by_finding.items()
    ]
    return render(request, "console/governance/findings.html", {"outlook": outlook, "rows": rows})


@staff_page(Permission.SETUP_WRITE, POST)
def apply_findings(request: StaffRequest) -> HttpResponse:
    try:
        findings.apply(request.actor, request.POST.get("digest", ""))
    except Conflict as conflict:
        messages.error(request, conflict.message)
        return redirect("console:findings")
    messages.success(request, _("This job applies the policy to what was found."))
    return redirect("console:jobs")
