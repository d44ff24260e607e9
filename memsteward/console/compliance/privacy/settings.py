from zoneinfo import available_timezones

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from governance.permissions import Permission
from memsteward.console.compliance.privacy.fields import Words
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.web.forms import ChangeForm, render_form
from memsteward.web.pages import FORM
from workflows.compliance.requests import settings
from workflows.models.privacy import Regime


class SettingsForm(ChangeForm):
    regime = forms.ChoiceField(
        label=_("Law"),
        choices=Regime.choices,
        help_text=_("For requests from the portal, and others that name none."),
    )
    calendar = forms.CharField(
        label=_("Public holidays"),
        required=False,
        help_text=_("A country or region, such as FR, DE-BY, GB-ENG or US-CA. It applies to new requests."),
    )
    time_zone = forms.ChoiceField(label=_("Time zone"), help_text=_("In which days are counted."))
    contact = Words(
        label=_("Contact"),
        required=False,
        help_text=_("Your data protection officer, or whoever answers people."),
    )
    complaint_route = Words(
        label=_("How to complain"),
        required=False,
        help_text=_("Name your authority. If this is empty, people are pointed to the one where they live."),
    )
    transfers = Words(
        label=_("Transfers to other countries"),
        required=False,
        help_text=_("Where to, and with which safeguards. Think of the models behind your agents."),
    )
    grace_hours = forms.IntegerField(label=_("Hours in which an erasure from the portal can be cancelled"))
    erasure_waits_for_staff = forms.BooleanField(
        label=_("Erasures from the portal and from agents wait for an officer"), required=False
    )
    second_officer = forms.BooleanField(label=_("Approving an erasure takes two officers"), required=False)
    backup_days = forms.IntegerField(
        label=_("Days for which you keep backups"),
        help_text=_(
            "Receipts and packages state this. Lowering it removes older scheduled backups for good."
        ),
    )
    download_days = forms.IntegerField(label=_("Days for which a package can be downloaded"))
    record_months = forms.IntegerField(label=_("Months for which closed requests are kept"))


@staff_page(Permission.REQUESTS_READ, FORM)
def desk_settings(request: StaffRequest) -> HttpResponse:
    current = settings.current()
    form = SettingsForm(request, initial={name: getattr(current, name) for name in SettingsForm.base_fields})
    form.offer("time_zone", [(name, name) for name in sorted(available_timezones())])
    for field in form.fields.values():
        field.disabled = not request.actor.can(Permission.REQUESTS_WRITE)
    if form.is_valid():
        with form.showing_refusals():
            settings.change(request.actor, **form.cleaned_data)
            messages.success(request, _("The settings are saved."))
            return redirect("console:requests")
    return render_form(
        request, "console/compliance/privacy/settings.html", form, title=_("Settings for requests")
    )
