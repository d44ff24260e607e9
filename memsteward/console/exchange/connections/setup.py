from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.db.slugs import MAX_NAME
from governance.models.base import found
from governance.people.subjects import MAX_EXTERNAL_ID
from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, render_confirmation, render_plain_form, staff_page
from memsteward.web.forms import Form
from memsteward.web.pages import FORM
from workflows.compliance.stores import asking
from workflows.exchange.connections import scans, setup
from workflows.exchange.connections.stores import OFFERED, webhook
from workflows.models.connections import Connection
from workflows.models.stores import Kind, Setting

_PREFIX = "settings."


class ConnectionForm(Form):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        max_length=MAX_NAME,
        help_text=gettext_lazy("People see it on their receipts and in their data packages."),
    )

    def __init__(self, request: HttpRequest, kind: Kind, stored: Connection | None = None) -> None:
        super().__init__(request, initial={"name": stored.name} if stored else {})
        for setting in kind.settings:
            self.fields[_PREFIX + setting.name] = _field(setting, stored)

    @property
    def settings(self) -> dict[str, str]:
        return {
            name.removeprefix(_PREFIX): value for name, value in self.cleaned_data.items() if name != "name"
        }


class TrialForm(Form):
    subject = forms.CharField(
        label=gettext_lazy("The id of someone who is in the store"),
        required=False,
        max_length=MAX_EXTERNAL_ID,
    )


def _field(setting: Setting, stored: Connection | None) -> forms.Field:
    options: dict[str, Any] = {
        "label": setting.label,
        "help_text": setting.help,
        "required": setting.required,
    }
    if setting.secret:
        kept = _("Leave it empty to keep the present one, unless the address changes.")
        options |= {"help_text": kept, "required": False} if stored else {"help_text": _("Stored encrypted.")}
        return forms.CharField(
            widget=forms.PasswordInput({"autocomplete": "new-password"}), strip=False, **options
        )
    options["initial"] = stored.settings.get(setting.name) if stored else setting.default
    if setting.choices:
        return forms.ChoiceField(choices=[(each, each) for each in setting.choices], **options)
    return forms.CharField(**options)


@staff_page(Permission.SETUP_READ)
def connections(request: StaffRequest) -> HttpResponse:
    rows = setup.with_waiting(setup.visible_connections(request.actor))
    return render(request, "console/exchange/connections/list.html", {"connections": rows})


@staff_page(Permission.SETUP_WRITE)
def kinds(request: StaffRequest) -> HttpResponse:
    return render(request, "console/exchange/connections/kinds.html", {"kinds": OFFERED.values()})


@staff_page(Permission.SETUP_WRITE, FORM)
def new(request: StaffRequest, kind: str) -> HttpResponse:
    chosen = found(OFFERED.get(kind))
    form = ConnectionForm(request, chosen)
    if form.is_valid():
        with form.showing_refusals():
            added = setup.add_connection(request.actor, form.cleaned_data["name"], kind, form.settings)
            if chosen is webhook.KIND:
                return _show_secret(request, added)
            return _saved(request, added)
    lead = _("%s Once it is added, every access and erasure request waits for it.") % chosen.about
    return render_plain_form(request, form, chosen.label, _("Add"), lead)


@staff_page(Permission.SETUP_READ)
def connection(request: StaffRequest, id: UUID) -> HttpResponse:
    shown = setup.access_connection(request.actor, id)
    context = {
        "connection": shown,
        "settings": [
            (each, shown.settings.get(each.name)) for each in shown.of_kind.settings if not each.secret
        ],
        "passes": scans.passes_of(shown),
        "waiting": asking.unsettled_at(shown),
    }
    return render(request, "console/exchange/connections/connection.html", context)


@staff_page(Permission.SETUP_WRITE, FORM)
def edit(request: StaffRequest, id: UUID) -> HttpResponse:
    stored = setup.access_connection(request.actor, id)
    form = ConnectionForm(request, stored.of_kind, stored)
    if form.is_valid():
        with form.showing_refusals():
            name = form.cleaned_data["name"]
            return _saved(request, setup.change_connection(request.actor, id, name, form.settings))
    return render_plain_form(request, form, stored.name, _("Save"))


@staff_page(Permission.SETUP_WRITE, FORM)
def try_it(request: StaffRequest, id: UUID) -> HttpResponse:
    shown, form = setup.access_connection(request.actor, id), TrialForm(request)
    if form.is_valid():
        with form.showing_refusals():
            trial = setup.try_connection(request.actor, id, **form.cleaned_data)
            if not trial.works:
                messages.error(request, _("The test failed."))  # the page says why
            else:
                (messages.success if trial.finds_people else messages.warning)(request, trial.message)
            return redirect("console:connection", id)
    lead = _("If the store finds their items, these settings are shown to work. Nothing there is changed.")
    title = _("Test %s with a person") % shown
    return render_plain_form(request, form, title, _("Test"), lead)


@staff_page(Permission.SETUP_WRITE, FORM)
def renew_secret(request: StaffRequest, id: UUID) -> HttpResponse:
    if request.method == "POST":
        return _show_secret(request, setup.renew_secret(request.actor, id))
    consequence = _("The old one stops at once. Requests wait until the endpoint has the new one.")
    return render_confirmation(
        request,
        _("Replace the secret of %s?") % setup.access_connection(request.actor, id),
        consequence,
        _("Replace the secret"),
    )


@staff_page(Permission.SETUP_WRITE, FORM)
def remove(request: StaffRequest, id: UUID) -> HttpResponse:
    stored = setup.access_connection(request.actor, id)
    if request.method == "POST":
        setup.remove_connection(request.actor, id)
        messages.success(request, _("Removed. Nothing in the store was changed."))
        return redirect("console:connections")
    consequence = _(
        "Its credentials and reports are deleted, and new privacy requests no longer reach it. "
        "Requests that wait for it now will need an officer’s confirmation."
    )
    return render_confirmation(request, _("Remove %s?") % stored, consequence, _("Remove the connection"))


def _saved(request: StaffRequest, saved: Connection) -> HttpResponse:
    messages.success(
        request,
        _("Saved. Use Test to check that it finds people and allows deletion.")
        if saved.store
        else _("Saved."),
    )
    return redirect("console:connection", saved.id)


def _show_secret(request: StaffRequest, shown: Connection) -> HttpResponse:
    context = {"connection": shown, "secret": shown.settings[webhook.SECRET]}
    return render(request, "console/exchange/connections/secret.html", context)
