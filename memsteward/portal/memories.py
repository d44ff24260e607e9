from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance.agents.registry import agents_by_id
from governance.people.teams import teams_of
from governance.policy.purposes import access_purpose
from memories.access import conflicts, history, uses
from memories.access.browsing import access_kept
from memories.access.loaders import versions_of
from memories.lifecycle import copies, deletion, lineage, preferring, restrictions
from memories.vocabulary import Outcome
from memories.writing import writes
from memsteward.portal import outcomes
from memsteward.portal.cards import cards, origin_of
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.portal.outcomes import report_deletion
from memsteward.portal.refusals import for_the_person
from memsteward.web.forms import ChangeForm, MemoryText, render_form
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of


class CorrectionForm(ChangeForm):
    text = MemoryText(label=gettext_lazy("What should we remember instead?"))


def _row(request: PersonRequest, id: UUID, **context: Any) -> HttpResponse:
    """Return one row of the list, to take the place of the one that was acted on."""
    card = cards([access_kept(request.actor, id)])[0]
    return render(request, "portal/memories/_card.html", {"card": card, "is_open": True, **context})


def _in_place(request: PersonRequest) -> bool:
    return "HX-Request" in request.headers


@person_page()
def memory(request: PersonRequest, id: UUID) -> HttpResponse:
    if _in_place(request):
        return _row(request, id)
    shown, known = access_kept(request.actor, id), agents_by_id()
    moments = history.timeline(request.actor, shown)
    page = page_of(uses.uses_of(request.actor, shown), request.GET.get("cursor"), 10, "-timestamp")
    context = {
        "card": cards([shown])[0],
        "purpose": access_purpose(shown.purpose),
        "moments": [(moment, moment.version and origin_of(moment.version, known)) for moment in moments],
        "page": page,
        "uses": uses.deliveries(request.actor, page.rows),
        "agents": known,
        "graph": lineage.graph(request.actor, shown),
        "conflicts": conflicts.involving(request.actor, shown),
        "can_share": shown.is_serving and teams_of(request.actor.subject_id).exists(),
    }
    return render(request, "portal/memories/memory.html", context)


@person_page(FORM)
def correct(request: PersonRequest, id: UUID) -> HttpResponse:
    shown = access_kept(request.actor, id)
    form = CorrectionForm(request, initial={"text": shown.shown.content.text}, auto_id=f"%s-{id}")
    if form.is_valid():
        with form.showing_refusals():
            admission = writes.correct(request.actor, id, form.cleaned_data)
            if form.accepts(admission, for_the_person):
                return _after_correction(request, id, admission.outcome)
    if _in_place(request):
        return _row(request, id, form=form)
    return render_form(request, "portal/memories/correct.html", form, memory=shown)


def _after_correction(request: PersonRequest, id: UUID, outcome: Outcome) -> HttpResponse:
    if outcome in {Outcome.PENDING_CONSENT, Outcome.PENDING_REVIEW}:
        messages.warning(request, _("One more step: your correction counts once you agree to it below."))
        onward = reverse("portal:memories")
        return HttpResponse(headers={"HX-Redirect": onward}) if _in_place(request) else redirect(onward)
    corrected, is_same = access_kept(request.actor, id), outcome == Outcome.DUPLICATE
    done = (
        _("Saved. It says the same as before.")
        if is_same
        else _("Corrected. The old wording is no longer used.")
    )
    if _in_place(request):
        undo = None if is_same else reverse("portal:undo_correction", args=[id, corrected.shown.number])
        return _row(request, id, done=f"{done} {outcomes.obstacle(corrected)}", undo=undo)
    outcomes.report(request, corrected, done)
    return redirect("portal:memory", id)


@person_page(POST)
def undo_correction(request: PersonRequest, id: UUID, number: int) -> HttpResponse:
    preferring.undo_correction(request.actor, id, number)
    if _in_place(request):
        return _row(request, id, done=_("The earlier wording is back."))
    messages.success(request, _("The earlier wording is back."))
    return redirect("portal:memory", id)


@person_page(POST)
def set_paused(request: PersonRequest, id: UUID, paused: bool) -> HttpResponse:
    before = set(restrictions.paused_along(access_kept(request.actor, id)))
    changed = restrictions.set_paused(request.actor, id, paused)
    others = len(before ^ set(restrictions.paused_along(changed)))
    if _in_place(request) and not others and (paused or not outcomes.obstacle(changed)):
        if paused:
            return _row(
                request, id, done=_("Paused. No assistant uses it."), undo=reverse("portal:resume", args=[id])
            )
        return _row(request, id, done=_("Resumed."))
    if paused:
        messages.success(request, _("Paused. No assistant uses it."))
    else:
        outcomes.report(request, changed, _("Resumed."), _("Assistants can use it again."))
    if others:
        also = ngettext(
            "That goes for %d other memory or shared copy too, which says the same.",
            "That goes for %d other memories or shared copies too, which say the same.",
            others,
        )
        messages.success(request, also % others)
    if _in_place(request):
        return HttpResponse(headers={"HX-Refresh": "true"})  # more has changed than one card shows
    return redirect("portal:memory", id)


@person_page(FORM)
def forget(request: PersonRequest, id: UUID) -> HttpResponse:
    shown = access_kept(request.actor, id)
    shared = copies.shared_copies([shown])
    based = [each for each in copies.based_on(shown) if each not in shared]
    repeats = [each for each in copies.repeats_of(shown) if each.is_serving]
    if request.method != "POST":
        context = {"memory": shown, "versions": versions_of(shown).count()}
        return render(
            request,
            "portal/memories/forget.html",
            context | {"shared": shared, "based": based, "repeats": repeats},
        )
    deletion.delete_memory(request.actor, id, block_relearning="block" in request.POST)
    receipt = _("Forgotten. No assistant can use it from now on. Your reference is %s.")
    report_deletion(request, receipt % request.actor.correlation_id, id)
    for copy in shared:
        report_deletion(request, _("Its shared copy is withdrawn, and we are deleting it."), copy.id)
    if based:
        messages.warning(
            request,
            _(
                "What was shared on its basis is out of use until our staff have reviewed it. "
                "You can stop sharing it below."
            ),
        )
    if repeats:
        still = ngettext(
            "%d other memory says much the same, and is still kept.",
            "%d other memories say much the same, and are still kept.",
            len(repeats),
        )
        messages.warning(request, still % len(repeats))
    return redirect("portal:memories")
