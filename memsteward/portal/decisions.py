"""The person's yes or no: to what waits for them, to a guess, and to sharing."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.errors import Conflict
from memories import sharing, waiting, writing
from memories.vocabulary import Outcome
from memsteward.forms import Form, render_form
from memsteward.pages import FORM, POST
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.portal.holds import report_deletion
from memsteward.portal.memories import load


class ShareForm(Form):
    team = forms.ChoiceField(label=gettext_lazy("Share it with"))


@person_page(POST)
def answer(request: PersonRequest, id: UUID, number: int, accepted: bool) -> HttpResponse:
    try:
        if not accepted:
            waiting.decline(request.actor, id, number)
            report_deletion(request, _("Not kept. We are deleting it."), id)
        elif waiting.accept(request.actor, id, number).memory.is_shared:
            messages.success(request, _("Thank you. It is shared once our staff have approved it."))
        else:
            messages.success(request, _("Remembered. You can change your mind at any time."))
    except Conflict as conflict:
        messages.error(request, conflict.message)
    return redirect("portal:memories")


@person_page(POST)
def confirm(request: PersonRequest, id: UUID, number: int) -> HttpResponse:
    if load(request, id).shown.number != number:
        messages.error(request, _("This changed after you opened it. Read it again."))
    elif (admission := writing.correct(request.actor, id, {})).outcome == Outcome.REJECTED:
        messages.error(request, " ".join(reason.message for reason in admission.reasons))
    elif admission.outcome in {Outcome.PENDING_CONSENT, Outcome.PENDING_REVIEW}:
        messages.warning(request, _("One more step: it counts as your own word once you agree to it below."))
        return redirect("portal:memories")
    else:
        messages.success(request, _("Confirmed. It now counts as your own word."))
    return redirect("portal:memory", id)


@person_page(FORM)
def share(request: PersonRequest, id: UUID) -> HttpResponse:
    memory, form = load(request, id), ShareForm(request)
    form.offer("team", sharing.teams_of(request.actor.subject_id).values_list("slug", "name"))
    if form.is_valid():
        with form.showing_refusals():
            admission = sharing.share(request.actor, id, form.cleaned_data["team"])
            if form.accepts(admission):
                known = admission.outcome == Outcome.DUPLICATE
                sent = (
                    _("That team has this already, or it waits for our staff.")
                    if known
                    else _("It is shared once our staff have approved it.")
                )
                messages.success(request, sent)
                return redirect("portal:memories")
    return render_form(request, "portal/share.html", form, memory=memory)


@person_page(POST)
def unshare(request: PersonRequest, id: UUID) -> HttpResponse:
    sharing.stop_sharing(request.actor, id)
    report_deletion(request, _("It is no longer shared, and the team’s copy is being deleted."), id)
    return redirect("portal:memories")


@person_page(POST)
def set_standing(request: PersonRequest, id: UUID) -> HttpResponse:
    admission = writing.correct(
        request.actor, load(request, id).id, {"standing": request.POST.get("standing") == "yes"}
    )
    if admission.outcome == Outcome.REJECTED:
        messages.error(request, " ".join(reason.message for reason in admission.reasons))
    return redirect("portal:memory", id)
