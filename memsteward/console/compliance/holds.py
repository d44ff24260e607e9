import re
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance.grants.reveals import Shown, reveal_if_granted
from governance.models import Hold
from governance.people import subjects
from governance.permissions import Permission
from memories.access import browsing
from memories.access.loaders import may_read
from memories.versions import held
from memsteward.accounts.freshness import signed_in_recently
from memsteward.console.core.frame import StaffRequest, render_plain_form, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.names import Names
from memsteward.web.filters import HoldFilter
from memsteward.web.forms import Form, options, render_form
from memsteward.web.pages import FORM
from memsteward.web.paging import page_of
from workflows.compliance.holds import placing, reading, releasing
from workflows.compliance.stores import misfiled

_OFFERED = 200
_WORDS = forms.Textarea(attrs={"rows": 3, "dir": "auto"})


class MemoryIds(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 2, "spellcheck": "false"})

    def clean(self, value: Any) -> list[UUID]:
        try:
            return [UUID(each) for each in re.findall(r"[^\s,;]+", super().clean(value))]
        except ValueError:
            raise forms.ValidationError(
                _("Give memories’ ids, with spaces or commas between them.")
            ) from None


class ReviewForm(Form):
    matter = forms.CharField(
        label=gettext_lazy("Matter"),
        required=False,
        max_length=placing.MAX_MATTER,
        help_text=gettext_lazy("Such as a case number. This record outlives an erasure, so name no one."),
    )
    owner_id = forms.TypedChoiceField(label=gettext_lazy("Owner"), coerce=UUID)
    review_on = forms.DateField(
        label=gettext_lazy("Review by"),
        widget=forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d"),
        help_text=gettext_lazy("It is marked as due then. It never ends by itself."),
    )

    def __init__(self, request: StaffRequest, **initial: Any) -> None:
        super().__init__(request, initial=initial)
        self.offer("owner_id", options(placing.officers(), "id"))


class HoldForm(ReviewForm):
    subject = forms.CharField(
        label=gettext_lazy("The person’s id or alias"), required=False, empty_value=None
    )
    new_subject = forms.CharField(required=False)  # an id that the officer says is someone new
    covers = forms.ChoiceField(
        label=gettext_lazy("Keep"),
        widget=forms.RadioSelect,
        choices=[
            ("everything", gettext_lazy("Everything about the person, now and from now on")),
            ("memories", gettext_lazy("Only the memories that I choose")),
        ],
    )
    memories = MemoryIds(label=gettext_lazy("Memories, by id"), required=False)
    ground = forms.ChoiceField(label=gettext_lazy("Ground"), choices=Hold.Ground.choices)
    reason = forms.CharField(label=gettext_lazy("Why it has to be kept"), widget=_WORDS)


class ReleaseForm(Form):
    reason = forms.CharField(label=gettext_lazy("Why it can end"), widget=_WORDS)


@staff_page(Permission.REQUESTS_READ)
def holds(request: StaffRequest) -> HttpResponse:
    listed = listing(
        request, placing.visible_holds(request.actor), HoldFilter, owner_id=options(placing.officers(), "id")
    )
    names = Names(request.actor, [each.subject_id for each in listed.page.rows])
    rows = [(each, names.person(each.subject_id), names.staff(each.owner_id)) for each in listed.page.rows]
    return render(request, "console/compliance/holds/list.html", {"listing": listed, "rows": rows})


@staff_page(Permission.HOLDS_WRITE, FORM)
def new(request: StaffRequest, id: UUID | None = None) -> HttpResponse:
    person = subjects.access_subject(request.actor, id) if id else None
    form = HoldForm(
        request,
        owner_id=request.actor.id,
        review_on=timezone.localdate() + placing.USUAL_REVIEW,
        covers="memories" if "memory" in request.GET else "everything",
        memories=request.GET.get("memory"),
    )
    ticked = request.POST.getlist("ticked")
    if ticked:
        form.data = request.POST.copy()
        form.data["memories"] = " ".join([request.POST.get("memories", ""), *ticked])
    unknown = None
    if form.is_valid():
        terms = dict(form.cleaned_data)
        terms["create_subject"] = terms.pop("new_subject") == terms["subject"]
        if terms.pop("covers") == "everything" and terms.pop("memories"):
            form.add_error("covers", _("You have chosen memories. Keep only those, or clear the choice."))
        else:
            with form.showing_refusals():
                try:
                    placed = placing.place(request.actor, placing.Terms(subject_id=id, **terms))
                except placing.UnknownSubject as refusal:
                    unknown = refusal
                    form.add_error("subject", refusal.message)
                else:
                    messages.success(request, _("The hold is in force."))
                    return redirect("console:hold", placed.id)
    if ticked:
        form.data = request.POST
    offered = _offered(request, person.id) if person else []
    context = {"person": person, "offered": offered, "ticked": ticked, "unknown": unknown}
    return render_form(request, "console/compliance/holds/new.html", form, **context)


def _offered(request: StaffRequest, subject_id: UUID) -> list[tuple[str, Any, str | None]]:
    memories = list(browsing.newest_of(subject_id)[:_OFFERED])
    reader = reveal_if_granted(request.actor, subject_id if memories else None, Shown.MEMORIES)
    return [
        (str(each.id), each, each.shown.content.text if may_read(reader, each, each.shown) else None)
        for each in memories
    ]


@staff_page(Permission.REQUESTS_READ)
def hold(request: StaffRequest, id: UUID) -> HttpResponse:
    shown = placing.access_hold(request.actor, id)
    covered = held.kept_by(shown)
    page = page_of(
        covered.none() if shown.released_at else covered, request.GET.get("cursor"), 20, tenants=held.homes()
    )
    names = Names(request.actor, [shown.subject_id])
    context = {
        "hold": shown,
        "person": names.person(shown.subject_id),
        "staff": {
            name: names.staff(getattr(shown, f"{name}_id")) for name in ("owner", "placed_by", "released_by")
        },
        "page": page,
        "kept": reading.read(request.actor, shown, page.rows),
        "similar": placing.similar_but_not_held(shown),
        "misfiled": misfiled.count_for(request.actor, shown.subject_id) if shown.subject_id else 0,
        "count": reading.count(shown),
        "erasures": releasing.erasures_waiting_for(shown),
    }
    return render(request, "console/compliance/holds/hold.html", context)


@staff_page(Permission.HOLDS_WRITE, FORM)
def review(request: StaffRequest, id: UUID) -> HttpResponse:
    shown = placing.access_hold(request.actor, id)
    form = ReviewForm(request, matter=shown.matter, owner_id=shown.owner_id, review_on=shown.review_on)
    if form.is_valid():
        with form.showing_refusals():
            placing.change(request.actor, id, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("console:hold", id)
    return render_plain_form(request, form, _("Review this hold"), _("Save"))


@staff_page(Permission.HOLDS_WRITE, FORM)
@signed_in_recently
def release(request: StaffRequest, id: UUID) -> HttpResponse:
    shown, form = placing.access_hold(request.actor, id), ReleaseForm(request)
    if form.is_valid():
        with form.showing_refusals():
            effects = releasing.effects_of(releasing.release(request.actor, id, form.cleaned_data["reason"]))
            messages.success(request, _released(effects))
            return redirect("console:hold", id)
    if shown.released_at and request.method != "POST":
        return redirect("console:hold", id)
    context = {
        "title": _("Release this hold?"),
        "verb": _("Release the hold"),
        "effects": releasing.effects_of(shown),
    }
    return render_form(request, "console/compliance/holds/release.html", form, **context)


def _released(effects: releasing.Effects) -> str:
    removed = ngettext("%d memory is being removed.", "%d memories are being removed.", effects.removed)
    kept = ngettext(
        "Another hold or a restriction still keeps %d memory.",
        "Another hold or a restriction still keeps %d memories.",
        effects.still_kept,
    )
    counted = [(removed, effects.removed), (kept, effects.still_kept)]
    return " ".join([_("Released."), *(sentence % count for sentence, count in counted if count)])


urlpatterns = [
    path("holds", holds, name="holds"),
    path("holds/new", new, name="new_hold"),
    path("people/<uuid:id>/hold", new, name="hold_person"),
    path("holds/<uuid:id>", hold, name="hold"),
    path("holds/<uuid:id>/review", review, name="review_hold"),
    path("holds/<uuid:id>/release", release, name="release_hold"),
]
