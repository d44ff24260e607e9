from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.auth.safeguards.second_person import objection
from governance.grants import granting, trail
from governance.models.cases import cases_known_to
from governance.models.grants import AccessPurpose, with_cases_checked
from governance.people import subjects
from governance.permissions import Permission
from governance.staff.members import all_memberships
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.names import Names
from memsteward.console.core.sentences import sentences
from memsteward.web.filters import GrantFilter
from memsteward.web.forms import Form, options, render_form
from memsteward.web.links import next_url
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of


class AskForm(Form):
    why = forms.ChoiceField(
        label=gettext_lazy("Purpose"), help_text=gettext_lazy("The person sees this, with each look.")
    )
    reason = forms.CharField(
        label=gettext_lazy("Your reason"),
        required=False,
        max_length=granting.MAX_REASON,
        widget=forms.Textarea(attrs={"rows": 3, "dir": "auto"}),
        help_text=gettext_lazy(
            "Such as a ticket’s number; an open request or hold needs none. Auditors read it, and it "
            "outlives an erasure, so leave out private details."
        ),
    )
    minutes = forms.TypedChoiceField(
        label=gettext_lazy("For"),
        coerce=int,
        initial=granting.USUAL_MINUTES,
        choices=[
            (15, gettext_lazy("15 minutes")),
            (60, gettext_lazy("An hour")),
            (8 * 60, gettext_lazy("8 hours")),
            (granting.MAX_MINUTES, gettext_lazy("A week")),
        ],
    )
    special_categories = forms.BooleanField(
        label=gettext_lazy("I also need special categories, such as health or religion"),
        required=False,
        help_text=gettext_lazy(
            "Another admin or compliance officer has to approve that. The rest opens now."
        ),
    )

    def ask(self) -> granting.Ask:
        data = dict(self.cleaned_data)
        why = data.pop("why")
        if why in AccessPurpose.values:
            return granting.Ask(purpose=why, **data)
        return granting.Ask(case_id=UUID(why), **data)


@staff_page(Permission.ACCESS_ASK, FORM)
def ask(request: StaffRequest, id: UUID) -> HttpResponse:
    person = subjects.access_subject(request.actor, id)
    form = AskForm(
        request, initial={"why": request.GET.get("case"), "special_categories": "special" in request.GET}
    )
    cases = [(str(case.id), case.label) for case in cases_known_to(request.actor, id).values()]
    others = [each for each in AccessPurpose.choices if each[0] != AccessPurpose.PRIVACY_REQUEST]
    form.offer("why", [("", _("Choose one")), *cases, *others])
    if form.is_valid():
        with form.showing_refusals():
            granting.ask_for_access(request.actor, id, form.ask())
            return redirect(next_url(request, reverse("console:private_memories", args=[id])))
    way_back = next_url(request, reverse("console:person", args=[id]))
    return render_form(request, "console/grants/ask.html", form, person=person, way_back=way_back)


@staff_page(Permission.AUDIT_READ)
def grant_list(request: StaffRequest) -> HttpResponse:
    everything = granting.visible_grants(request.actor)
    listed = listing(request, everything, GrantFilter, staff_id=options(all_memberships(), "id"))
    waiting = with_cases_checked(granting.waiting(everything)[:20])
    names = Names(request.actor, [each.subject_id for each in [*listed.page.rows, *waiting]])
    context = {
        "listing": listed,
        "rows": [(each, names.person(each.subject_id)) for each in with_cases_checked(listed.page.rows)],
        "waiting": [(each, names.person(each.subject_id)) for each in waiting],
    }
    return render(request, "console/grants/grants.html", context)


@staff_page(Permission.AUDIT_READ)
def grant(request: StaffRequest, id: UUID) -> HttpResponse:
    actor, shown = request.actor, granting.access_grant(request.actor, id)
    page = page_of(trail.under_grant(actor, shown), request.GET.get("cursor"), 30, "-timestamp")
    names = Names(actor, [shown.subject_id])
    context = {
        "grant": shown,
        "holder": names.staff(shown.staff_id),
        "person": names.person(shown.subject_id),
        "case": shown.case_id and cases_known_to(actor, shown.subject_id).get(shown.case_id),
        "decidable": shown.is_waiting
        and actor.can(Permission.ACCESS_ASK)
        and not objection(actor, shown.staff),
        "others": granting.others_in_force(shown),
        "page": page,
        "sentences": sentences(actor, page.rows),
    }
    return render(request, "console/grants/grant.html", context)


@staff_page(Permission.ACCESS_ASK, POST)
def decide(request: StaffRequest, id: UUID, approve: bool) -> HttpResponse:
    decided = granting.decide_special(request.actor, id, approve=approve)
    if approve:
        messages.success(request, _("%s can now see special categories too.") % decided.staff)
    elif any(each.includes_special for each in granting.others_in_force(decided)):
        said = _("Declined. %s can still see special categories, under another grant.")
        messages.warning(request, said % decided.staff)
    else:
        messages.success(request, _("%s will not see special categories.") % decided.staff)
    return redirect("console:grant", id)


@staff_page(Permission.ACCESS_ASK, POST)
def end(request: StaffRequest, id: UUID) -> HttpResponse:
    ended = granting.end_grant(request.actor, id)
    if granting.others_in_force(ended):
        said = _("This grant has ended, but %s still has access to this person under another.")
        messages.warning(request, said % ended.staff)
    else:
        messages.success(request, _("The access has ended."))
    return redirect("console:grant", id)
