"""A person's aliases, and merging two people."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance.errors import Invalid
from governance.models import Subject
from governance.models.base import found
from governance.people import owners, subjects
from governance.permissions import Permission
from governance.policy.purposes import all_purposes
from governance.vocabulary import AliasType
from memsteward.accounts.freshness import signed_in_recently
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.web.forms import Form, render_form
from memsteward.web.pages import FORM
from workflows.people import aliases, index, linking, merging


class AliasForm(Form):
    type = forms.ChoiceField(label=gettext_lazy("Kind"), choices=AliasType.choices, widget=forms.RadioSelect)
    alias = forms.CharField(
        label=gettext_lazy("Alias"),
        max_length=subjects.MAX_EXTERNAL_ID,
        help_text=gettext_lazy("Give a phone number with its country, such as +44 20 7946 0018."),
    )


class OtherPersonForm(Form):
    other = forms.CharField(
        label=gettext_lazy("The other person’s id or alias"), max_length=subjects.MAX_EXTERNAL_ID
    )


class MergeForm(Form):
    may_delete = forms.IntegerField(widget=forms.HiddenInput)


@staff_page(Permission.SUBJECTS_LINK, FORM)
def add_alias(request: StaffRequest, id: UUID) -> HttpResponse:
    person, holder = subjects.access_subject(request.actor, id), None
    form = AliasForm(request, initial={"type": AliasType.EMAIL})
    if form.is_valid():
        with form.showing_refusals():
            try:
                _alias, is_new = linking.add_alias(request.actor, _present_id(person), **form.cleaned_data)
            except aliases.Taken as taken:
                holder = taken.holder
                raise
            messages.success(
                request, _("The alias is added.") if is_new else _("They have that alias already.")
            )
            return redirect("console:person", id)
    return render_form(
        request,
        "console/people/alias.html",
        form,
        person=person,
        holder=holder,
        title=_("Add an alias"),
        verb=_("Add it"),
    )


@staff_page(Permission.SUBJECTS_LINK, FORM)
def remove_alias(request: StaffRequest, id: UUID, alias: UUID) -> HttpResponse:
    row = aliases.access_alias(request.actor, id, alias)
    form = Form(request)
    if form.is_valid():
        with form.showing_refusals():
            aliases.remove(request.actor, alias)
            messages.success(request, _("The alias is removed."))
            return redirect("console:person", id)
    consequence = _(
        "What was remembered under it stays with this person. An agent that uses it again meets someone new, "
        "and other stores are no longer asked under it."
    )
    return render_form(
        request,
        "console/confirm.html",
        form,
        title=_("Remove this alias?"),
        quote=row.value,
        consequence=consequence,
        verb=_("Remove it"),
    )


@staff_page(Permission.SUBJECTS_LINK, FORM)
def choose_other(request: StaffRequest, id: UUID) -> HttpResponse:
    person, form = subjects.access_subject(request.actor, id), OtherPersonForm(request)
    like = _present_id(person)
    if form.is_valid():
        like = form.cleaned_data["other"]
        with form.showing_refusals():
            other = aliases.person_named(request.actor, like, "other")
            if other == person:
                raise Invalid("other", _("That is this person’s own id or alias."))
            return redirect("console:merge", id, other.id)
    return render_form(
        request,
        "console/people/other.html",
        form,
        person=person,
        similar=[each for each in index.people_like(like) if each.id != id],
        title=_("Merge someone into this person"),
        verb=_("Preview the merge"),
    )


@staff_page(Permission.SUBJECTS_LINK, FORM)
@signed_in_recently
def merge(request: StaffRequest, id: UUID, other: UUID) -> HttpResponse:
    if merged := owners.merged_into([other]).first():
        messages.info(request, _("That person has been merged already, into this one."))
        return redirect("console:person", merged.id)
    person, former = (subjects.access_subject(request.actor, each) for each in (id, other))
    form = MergeForm(request)
    if form.is_valid():
        with form.showing_refusals():
            done = linking.merge(request.actor, _present_id(former), _present_id(person), **form.cleaned_data)
            messages.success(request, _what_happened(done.effect))
            return redirect("console:person", id)
    context = preview_of(request, former, person) | {"form": form}
    return render(request, "console/people/merge.html", context, status=400 if form.errors else 200)


def preview_of(request: StaffRequest, former: Subject, person: Subject) -> dict[str, object]:
    effect = merging.preview(request.actor, former, person)
    ended = [all_purposes()[slug] for slug in effect.ended_purposes]
    return {"former": former, "person": person, "effect": effect, "ended_purposes": ended}


def _present_id(person: Subject) -> str:
    """Refuse someone who is being erased, since their id may belong to a new person by now."""
    return found(None if person.erased_at else person.external_id)


def _what_happened(effect: merging.Effect) -> str:
    moved = (
        ngettext("Merged, with %d memory.", "Merged, with %d memories.", effect.memories) % effect.memories
    )
    counts = {
        _("Deleted: %d."): effect.deleted,
        _("Set aside: %d."): effect.set_aside,
        _("Paused: %d."): effect.paused,
    }
    return " ".join([moved, *(words % count for words, count in counts.items() if count)])


urlpatterns = [
    path("people/<uuid:id>/add-alias", add_alias, name="add_alias"),
    path("people/<uuid:id>/aliases/<uuid:alias>/remove", remove_alias, name="remove_alias"),
    path("people/<uuid:id>/merge", choose_other, name="choose_merge"),
    path("people/<uuid:id>/merge/<uuid:other>", merge, name="merge"),
]
