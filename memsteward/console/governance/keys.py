from datetime import timedelta
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.agents import api_keys, registry
from governance.agents.api_keys import IssuedKey
from governance.auth.safeguards import asking
from governance.people.subjects import MAX_EXTERNAL_ID
from governance.permissions import ANY_STAFF, Permission
from memsteward.accounts.freshness import signed_in_recently
from memsteward.console.core.frame import StaffRequest, render_confirmation, render_plain_form, staff_page
from memsteward.console.governance import integrations
from memsteward.web.forms import Checkboxes, Form
from memsteward.web.pages import FORM


class KeyForm(Form):
    permissions = Checkboxes(label=gettext_lazy("The key may"))
    subject = forms.CharField(
        label=gettext_lazy("Bind it to one person"),
        required=False,
        empty_value=None,
        max_length=MAX_EXTERNAL_ID,
        help_text=gettext_lazy("Their id in your application. A bound key reaches no one else’s memories."),
    )
    expires_in_days = forms.IntegerField(
        label=gettext_lazy("Days until it expires"),
        required=False,
        min_value=1,
        max_value=api_keys.MAX_AGENT_KEY_DAYS,
        help_text=gettext_lazy("Leave it empty for a key that works until it is revoked."),
    )


class OwnKeyForm(Form):
    expires_in_days = forms.IntegerField(
        label=gettext_lazy("Days until it expires"),
        required=False,
        initial=api_keys.STAFF_KEY_DAYS,
        min_value=1,
        max_value=api_keys.MAX_STAFF_KEY_DAYS,
    )


class RotationForm(Form):
    grace = forms.TypedChoiceField(
        label=gettext_lazy("The old key stops working"),
        coerce=lambda hours: timedelta(hours=int(hours)),
        choices=[
            (0, gettext_lazy("At once")),
            (1, gettext_lazy("In an hour")),
            (24, gettext_lazy("In a day")),
            (168, gettext_lazy("In a week")),
        ],
    )


def show(request: StaffRequest, issued: IssuedKey) -> HttpResponse:
    """Answer the POST itself with the key. A redirect would mean storing it somewhere."""
    agent, subject = issued.key.agent, issued.key.subject
    context: dict[str, object] = {"agent": agent, "key": issued.key, "secret": issued.secret}
    if agent:
        filled_in = agent, issued.secret, subject.external_id if subject else "alice"
        context |= {"curl": integrations.curl(*filled_in), "integrations": integrations.shown(*filled_in)}
    return render(request, "console/governance/new_key.html", context)


@staff_page(Permission.SETUP_WRITE, FORM)
@signed_in_recently
def create_for_agent(request: StaffRequest, slug: str) -> HttpResponse:
    agent = registry.access_agent(request.actor, slug)
    form = KeyForm(request, initial={"permissions": agent.permissions})
    form.offer("permissions", [(name, Permission(name).label) for name in agent.permissions])
    if form.is_valid():
        chosen = form.cleaned_data["permissions"]
        narrowed = None if set(chosen) == set(agent.permissions) else chosen
        with form.showing_refusals():
            limits = form.cleaned_data | {"permissions": narrowed}
            return show(request, api_keys.create_agent_key(request.actor, slug, **limits))
    return render_plain_form(request, form, _("A new key for %s") % agent.name, _("Make the key"))


@staff_page(ANY_STAFF, FORM)
@signed_in_recently
def create_own(request: StaffRequest) -> HttpResponse:
    form = OwnKeyForm(request)
    if form.is_valid():
        days = form.cleaned_data["expires_in_days"] or api_keys.STAFF_KEY_DAYS
        return show(request, api_keys.create_staff_key(request.actor, request.actor.id, days))
    return render_plain_form(request, form, _("A new key for you"), _("Make the key"))


@staff_page(ANY_STAFF, FORM)
@signed_in_recently
def rotate(request: StaffRequest, id: UUID) -> HttpResponse:
    key, form = api_keys.access_key(request.actor, id), RotationForm(request)
    if key.agent and asking.is_required(request.actor):
        form.fields["grace"].initial = 24
        form.fields["grace"].help_text = _(
            "A key that reads private memory works only once a second person has approved it. "
            "Leave time for that, unless the old one has leaked."
        )
    if form.is_valid():
        with form.showing_refusals():
            return show(request, api_keys.rotate_key(request.actor, id, form.cleaned_data["grace"]))
    title = _("Rotate the key that ends in %s") % key.hint
    return render_plain_form(request, form, title, _("Make a new key"))


@staff_page(ANY_STAFF, FORM)
def revoke(request: StaffRequest, id: UUID) -> HttpResponse:
    key = api_keys.access_key(request.actor, id)
    if request.method != "POST":
        consequence = _("Whatever uses this key of %s is refused from now on. This cannot be undone.") % (
            key.agent or key.staff
        )
        return render_confirmation(
            request, _("Revoke the key that ends in %s?") % key.hint, consequence, _("Revoke this key")
        )
    api_keys.revoke_key(request.actor, id)
    messages.success(request, _("Revoked the key that ends in %s.") % key.hint)
    if key.agent:
        return redirect("console:agent", key.agent.slug)
    return (
        redirect("console:account")
        if key.staff_id == request.actor.id
        else redirect("console:staff", key.staff_id)
    )
