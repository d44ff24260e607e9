from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance.agents.registry import agents_by_id
from governance.people.choices import choices_of
from governance.people.teams import teams_of
from governance.policy.purposes import access_purpose
from memories.access import browsing, conflicts, history, searching, uses
from memories.access.browsing import access_kept
from memories.access.loaders import versions_of
from memories.lifecycle import ageing, copies, deletion, lineage, restrictions
from memories.vocabulary import Outcome
from memories.writing import writes
from memsteward.portal import outcomes
from memsteward.portal.cards import cards, origin_of
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.portal.outcomes import report_deletion
from memsteward.portal.questions import questions
from memsteward.web import searches
from memsteward.web.forms import ChangeForm, MemoryText, render_form
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import Page, page_of

PAGE_SIZE = 25


class CorrectionForm(ChangeForm):
    text = MemoryText(label=gettext_lazy("What should we remember instead?"))


@person_page(FORM)
def memories(request: PersonRequest) -> HttpResponse:
    kept, query = browsing.kept(request.actor), searches.words(request)
    page = (
        Page(searching.search(kept, query), None)
        if query
        else page_of(kept, request.GET.get("cursor"), PAGE_SIZE)
    )
    context = {"page": page, "cards": cards(page.rows), "query": query, "most": searching.MAX_MATCHES}
    context["contributions"] = [
        each for each in history.contributions(request.actor) if searching.matches(each.content, query)
    ]
    if request.headers.get("HX-Request"):
        return render(request, "portal/memories/_memories.html", context)
    context |= {
        "count": kept.count(),
        "conflicts": conflicts.unanswered(request.actor)[:10],
        "updates": conflicts.recent_updates(request.actor)[:10],
        "ageing": ageing.asked_of(request.actor.subject_id)[:10],
        "choices": choices_of(request.actor.subject_id),
        "questions": questions(request.actor.subject_id),
    }
    return render(request, "portal/memories/memories.html", context)


@person_page()
def memory(request: PersonRequest, id: UUID) -> HttpResponse:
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
    form = CorrectionForm(request, initial={"text": shown.shown.content.text})
    if form.is_valid():
        with form.showing_refusals():
            admission = writes.correct(request.actor, id, form.cleaned_data)
            if form.accepts(admission):
                if admission.outcome in {Outcome.PENDING_CONSENT, Outcome.PENDING_REVIEW}:
                    messages.warning(
                        request, _("One more step: your correction counts once you agree to it below.")
                    )
                    return redirect("portal:memories")
                if admission.outcome == Outcome.DUPLICATE:
                    messages.success(request, _("Saved. It says the same as before."))
                else:
                    outcomes.report(
                        request,
                        access_kept(request.actor, id),
                        _("Corrected. The old wording is no longer used."),
                    )
                return redirect("portal:memory", id)
    return render_form(request, "portal/memories/correct.html", form, memory=shown)


@person_page(POST)
def set_paused(request: PersonRequest, id: UUID, paused: bool) -> HttpResponse:
    before = set(restrictions.paused_along(access_kept(request.actor, id)))
    changed = restrictions.set_paused(request.actor, id, paused)
    others = len(before ^ set(restrictions.paused_along(changed)))
    if request.headers.get("HX-Request") and not others and (paused or not outcomes.obstacle(changed)):
        return render(request, "portal/memories/_card.html", {"card": cards([changed])[0]})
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
    if request.headers.get("HX-Request"):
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
