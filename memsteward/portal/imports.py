"""Bringing one's own memories from another assistant."""

from collections import Counter

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy, ngettext

from memories.vocabulary import Outcome
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.portal.refusals import for_the_person
from memsteward.web.forms import Form, render_form
from memsteward.web.pages import FORM
from workflows.exchange.imports import pasting
from workflows.exchange.imports.admitting import KEPT


class ListForm(Form):
    text = forms.CharField(
        label=gettext_lazy("Paste the list here"), widget=forms.Textarea(attrs={"rows": 10, "dir": "auto"})
    )


@person_page(FORM)
def bring(request: PersonRequest) -> HttpResponse:
    form, then, fates = ListForm(request), request.POST.get("then"), []
    if form.is_valid() and then != "change":
        with form.showing_refusals():
            fates = pasting.foresee(request.actor, form.cleaned_data["text"])
            if then == "add":
                ticked = set(request.POST.getlist("line"))
                numbers = {row.number for row, _fate in fates if str(row.number) in ticked}
                _report(request, pasting.add(request.actor, form.cleaned_data["text"], numbers))
                return redirect("portal:memories")
    new = [(row, fate) for row, fate in fates if fate.outcome in KEPT]
    others = [(row, for_the_person(fate.reasons)) for row, fate in fates if fate.outcome not in KEPT]
    return render_form(request, "portal/memories/bring.html", form, new=new, others=others)


def _report(request: PersonRequest, fates: list[pasting.Fate]) -> None:
    counts = Counter(fate.outcome for _row, fate in fates)
    waiting = counts[Outcome.PENDING_CONSENT] + counts[Outcome.PENDING_REVIEW]
    if stored := counts[Outcome.STORED]:
        messages.success(request, ngettext("Added %d memory.", "Added %d memories.", stored) % stored)
    if waiting:
        message = ngettext(
            "%d is used once you agree to it below.", "%d are used once you agree below.", waiting
        )
        messages.warning(request, message % waiting)
    if rest := len(fates) - stored - waiting:
        message = ngettext(
            "%d was known, or could not be kept.", "%d were known, or could not be kept.", rest
        )
        messages.warning(request, message % rest)


urlpatterns = [path("memories/bring", bring, name="bring")]
