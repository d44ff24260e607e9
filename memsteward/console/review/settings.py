from django import forms
from django.conf import settings as site
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.models import ReviewSettings
from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.web.forms import ChangeForm, render_form
from memsteward.web.pages import FORM, POST
from workflows.reviews import digests, settings


class SettingsForm(ChangeForm):
    target_hours = forms.IntegerField(
        label=gettext_lazy("Target for a decision, in hours"),
        min_value=1,
        max_value=settings.MAX_TARGET_HOURS,
        help_text=gettext_lazy("What waits longer is overdue, and is escalated to the admins."),
    )
    digest = forms.ChoiceField(
        label=gettext_lazy("Send a digest"),
        choices=ReviewSettings.Digest,
        help_text=gettext_lazy(
            "It has counts and links, and never a memory. None is sent while nothing waits."
        ),
    )
    digest_hour = forms.IntegerField(label=gettext_lazy("At this hour, in UTC"), min_value=0, max_value=23)
    digest_by_email = forms.BooleanField(
        label=gettext_lazy("Email it to each reviewer and admin"), required=False
    )
    chat = forms.ChoiceField(
        label=gettext_lazy("Post it to a channel"),
        choices=[("", gettext_lazy("None")), *ReviewSettings.Chat.choices],
        required=False,
    )
    chat_url = forms.CharField(
        label=gettext_lazy("The channel’s webhook address"),
        required=False,
        max_length=settings.MAX_URL,
        widget=forms.TextInput(attrs={"autocomplete": "off"}),
        help_text=gettext_lazy(
            "From an incoming webhook in Slack, or a workflow in Teams. "
            "It is not shown again: leave this empty to keep it."
        ),
    )


@staff_page(Permission.SETUP_READ, FORM)
def edit(request: StaffRequest) -> HttpResponse:
    current = settings.current()
    form = SettingsForm(
        request,
        initial={name: getattr(current, name) for name in SettingsForm.base_fields if name != "chat_url"},
    )
    if form.is_bound:
        request.actor.require(Permission.SETUP_WRITE)
    for field in form.fields.values():
        field.disabled = not request.actor.can(Permission.SETUP_WRITE)
    if form.is_valid():
        with form.showing_refusals():
            changes = {
                name: value for name, value in form.cleaned_data.items() if value or name != "chat_url"
            }
            settings.change(request.actor, **changes)
            messages.success(request, _("Saved."))
            return redirect("console:review_settings")
    return render_form(
        request, "console/review/settings.html", form, current=current, can_mail=bool(site.EMAIL_HOST)
    )


@staff_page(Permission.SETUP_WRITE, POST)
def try_channel(request: StaffRequest) -> HttpResponse:
    if not digests.try_channel(request.actor):
        messages.success(
            request, _("The channel’s webhook accepted the post. Look in the channel to be sure.")
        )
    return redirect("console:review_settings")
