"""The question "what did this agent know then?", which the portal and the console share."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.agents.registry import all_agents
from memories.access.knowledge import knowledge
from memories.vocabulary import Restriction, Status
from memsteward.web.filters import MomentField
from memsteward.web.forms import options

_BARRIERS = {
    **dict(Status.choices),
    **dict(Restriction.choices),
    "no_permission": _("No access"),
    "other_purpose": _("For another purpose"),
    "recall_paused": _("Recall was paused"),
    "above_ceiling": _("Too sensitive for it"),
}


class KnowledgeForm(forms.Form):
    agent = forms.TypedChoiceField(label=_("Assistant"), coerce=UUID)
    at = MomentField(label=_("At the end of"), end_of_day=True)


def context(request: HttpRequest, actor: Actor, subject_id: UUID) -> dict[str, Any]:
    form = KnowledgeForm(request.GET or None)
    form.fields["agent"].choices = options(all_agents(), "id")  # type: ignore[attr-defined]
    if not form.is_valid():
        return {"form": form}
    stored = knowledge(actor, subject_id, form.cleaned_data["agent"], form.cleaned_data["at"])
    return {
        "form": form,
        "asked": True,
        "stored": stored,
        "barriers": _BARRIERS,
        "permitted": sum(each.permitted for each in stored),
        "supplied": sum(bool(each.supplied) for each in stored),
    }
