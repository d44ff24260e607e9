"""The person's yes or no: to what waits for them, to a guess, and to sharing."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance.errors import Conflict
from governance.people.teams import teams_of
from governance.vocabulary import Source
from memories.access.browsing import access_kept
from memories.lifecycle import preferring
from memories.review import waiting
from memories.vocabulary import Outcome
from memories.writing import sharing, writes
from memsteward.portal import outcomes
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.portal.outcomes import report_deletion
from memsteward.portal.refusals import for_the_person
from memsteward.web.forms import Form, options, render_form
from memsteward.web.pages import FORM, POST


class ShareForm(Form):
    team = forms.ChoiceField(label=gettext_lazy("Share it with"))


@person_page(POST)
def answer(request: PersonRequest, id: UUID, number: int, accepted: bool) -> HttpResponse:
    try:
        if accepted:
            return _after_yes(request, waiting.accept(request.actor, id, number))
        if waiting.decline(request.actor, id, number).is_shared:
            report_deletion(
                request, _("Not shared. We are deleting the proposal, and will not ask again."), id
            )
        else:
            report_deletion(request, _("Not kept. We are deleting it, and will not learn it again."), id)
    except Conflict as conflict:
        messages.error(request, conflict.message)
    return redirect("portal:memories")


def _after_yes(request: PersonRequest, accepted: waiting.Accepted) -> HttpResponse:
    memory, consent = accepted.memory, accepted.consent
    if memory.is_shared:
        messages.success(request, _("Thank you. It is shared once our staff have approved it."))
        if memory.is_paused:
            messages.warning(request, _("It is paused, so no assistant uses it until it is resumed."))
        return redirect("portal:memories")
    outcomes.report(request, memory, _("Remembered."), _("You can change your mind at any time."))
    if consent and (count := len(consent.released_ids)):
        also = ngettext(
            "Your yes also released %d other memory that was waiting.",
            "Your yes also released %d other memories that were waiting.",
            count,
        )
        messages.warning(request, also % count)
        return redirect("portal:receipt", consent.id)
    return redirect("portal:memories")


@person_page(POST)
def confirm(request: PersonRequest, id: UUID, number: int) -> HttpResponse:
    memory = access_kept(request.actor, id)
    again = {"text": memory.shown.content.text}
    if memory.shown.number != number:
        messages.error(request, _("This changed after you opened it. Read it again."))
    elif memory.shown.source == Source.TRUSTED_SYSTEM and not memory.is_superseded:
        kept = preferring.keep_longer(request.actor, id)
        outcomes.report(request, kept, _("Confirmed. It still follows our records."))
    elif (admission := writes.correct(request.actor, id, again)).outcome == Outcome.REJECTED:
        messages.error(request, " ".join(for_the_person(admission.reasons)))
    elif admission.outcome in {Outcome.PENDING_CONSENT, Outcome.PENDING_REVIEW}:
        messages.warning(request, _("One more step: it counts as your own word once you agree to it below."))
        return redirect("portal:memories")
    else:
        outcomes.report(
            request, access_kept(request.actor, id), _("Confirmed. It now counts as your own word.")
        )
    return redirect("portal:memory", id)


@person_page(FORM)
def share(request: PersonRequest, id: UUID) -> HttpResponse:
    memory, form = access_kept(request.actor, id), ShareForm(request)
    form.offer("team", options(teams_of(request.actor.subject_id)))
    if form.is_valid():
        with form.showing_refusals():
            admission = sharing.share(request.actor, id, form.cleaned_data["team"])
            if form.accepts(admission, for_the_person):
                known = admission.outcome == Outcome.DUPLICATE
                sent = (
                    _("That team has this already, or it waits for our staff.")
                    if known
                    else _("It is shared once our staff have approved it.")
                )
                messages.success(request, sent)
                return redirect("portal:memories")
    return render_form(request, "portal/memories/share.html", form, memory=memory)


@person_page(POST)
def unshare(request: PersonRequest, id: UUID) -> HttpResponse:
    sharing.stop_sharing(request.actor, id)
    report_deletion(request, _("It is no longer shared, and the team’s copy is being deleted."), id)
    return redirect("portal:memories")


@person_page(POST)
def set_standing(request: PersonRequest, id: UUID) -> HttpResponse:
    standing = request.POST.get("standing") == "yes"
    memory = preferring.set_standing(request.actor, access_kept(request.actor, id).id, standing)
    outcomes.report(request, memory, _("Saved."))
    return redirect("portal:memory", id)
