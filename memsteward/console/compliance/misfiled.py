"""Finding LangGraph items under the wrong person, and refiling them."""

from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.models.base import found
from governance.people import subjects
from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.web.forms import Form, render_form
from memsteward.web.pages import FORM
from workflows.compliance import refiling
from workflows.compliance.stores.misfiled import survey


class ChoiceForm(Form):
    subject = forms.CharField(
        label=gettext_lazy("The supposed person’s id"), max_length=subjects.MAX_EXTERNAL_ID
    )
    subject_segment = forms.IntegerField(
        label=gettext_lazy("The label that names the real person, counted from 0"),
        initial=0,
        min_value=0,
        max_value=refiling.MAX_SEGMENT,
    )


@staff_page(Permission.SUBJECTS_LINK, FORM)
def misfiled(request: StaffRequest) -> HttpResponse:
    form = ChoiceForm(request)
    if form.is_valid():
        with form.showing_refusals():
            holder = refiling.holder_named(request.actor, **form.cleaned_data)
            return redirect("console:refile", holder.id, form.cleaned_data["subject_segment"])
    return render_form(request, "console/people/misfiled.html", form, survey=survey(request.actor))


@staff_page(Permission.SUBJECTS_LINK, FORM)
def refile(request: StaffRequest, id: UUID, segment: int) -> HttpResponse:
    holder, form = subjects.access_subject(request.actor, id), Form(request)
    name = found(None if holder.erased_at or segment > refiling.MAX_SEGMENT else holder.external_id)
    if form.is_valid():
        with form.showing_refusals():
            return redirect("console:refiling", refiling.start(request.actor, name, segment).id)
    preview = refiling.preview(request.actor, name, segment)
    context = {"holder": holder, "segment": segment, "preview": preview, "title": _("Refile these items?")}
    return render_form(request, "console/people/refile.html", form, **context)


@staff_page(Permission.SUBJECTS_LINK)
def progress(request: StaffRequest, id: UUID) -> HttpResponse:
    return render(
        request, "console/people/refiling.html", {"refiling": refiling.access_refiling(request.actor, id)}
    )


urlpatterns = [
    path("people/misfiled", misfiled, name="misfiled"),
    path("people/<uuid:id>/refile/<int:segment>", refile, name="refile"),
    path("people/refilings/<uuid:id>", progress, name="refiling"),
]
