from django import forms
from django.http import HttpResponse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import policy
from governance.permissions import Permission
from governance.policy import drafting
from governance.policy.purposes import purposes_of
from governance.vocabulary import CLAIMABLE_SOURCES, Scope, Source
from memories.admission.drafts import Draft
from memories.admission.judging import Verdict
from memories.admission.playground import try_out
from memories.content import Content
from memories.screening.findings import merged
from memories.vocabulary import Kind
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.templatetags.pages import revealed
from memsteward.web.forms import Form, MemoryText, options, render_form
from memsteward.web.pages import FORM


class TrialForm(Form):
    text = MemoryText(label=gettext_lazy("What an agent might send"))
    source = forms.ChoiceField(
        label=gettext_lazy("Source"), choices=[(each.value, each.label) for each in CLAIMABLE_SOURCES]
    )
    scope = forms.ChoiceField(label=gettext_lazy("Scope"), choices=Scope)
    purpose = forms.ChoiceField(label=gettext_lazy("Purpose"))
    version = forms.TypedChoiceField(label=gettext_lazy("Policy"), coerce=int)


@staff_page(Permission.SETUP_READ, FORM)
def playground(request: StaffRequest) -> HttpResponse:
    active, drafts = policy.active().version, drafting.open_drafts(request.actor)
    form = TrialForm(request, initial={"version": request.GET.get("version", active)})
    form.offer("purpose", options(purposes_of(request.actor)))
    form.offer(
        "version", [(active, _("Active")), *((each.number, _("Draft %d") % each.number) for each in drafts)]
    )
    context = {}
    if form.is_valid():
        data = form.cleaned_data
        with form.showing_refusals():
            draft = Draft(Content(data["text"]), Source(data["source"]))
            trial = try_out(request.actor, draft, Scope(data["scope"]), data["purpose"], data["version"])
            context = {
                "trial": trial,
                "kind": Kind(trial.kind).label,
                "marked": marked(data["text"], trial.verdict),
            }
    return render_form(request, "console/memories/playground.html", form, **context)


def marked(text: str, verdict: Verdict) -> SafeString:
    findings = (spot.finding for reason in verdict.reasons for spot in reason.spots if spot.field == "text")
    pieces, position = [], 0
    for finding in merged(findings):
        found = format_html("<mark>{}</mark>", revealed(text[finding.start : finding.end]))
        pieces += [revealed(text[position : finding.start]), found]
        position = finding.end
    return mark_safe("".join([*pieces, revealed(text[position:])]))
